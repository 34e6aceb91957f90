import { expect, test } from 'vitest';
import { outputOf, PROJECT_FOLDER } from '../support/processes.ts';

test('a short soak keeps memory flat and the disk bounded', { timeout: 180_000 }, async () => {
  const command = ['npm', 'run', '--silent', 'test:soak', '--', '--days', '5', '--rooms', '1'];
  expect(await outputOf(command, { cwd: PROJECT_FOLDER })).toContain('Flat and bounded over 5 days');
});
