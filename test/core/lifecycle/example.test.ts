import { expect, test } from 'vitest';
import { outputOf, PROJECT_FOLDER } from '../../support/processes.ts';

test('the example runs on the built library, with no service', async () => {
  const output = await outputOf([process.execPath, 'examples/lifecycle/backup.js'], { cwd: PROJECT_FOLDER });
  expect(output).toContain('File march.csv upload: copied#2 -> handed#2, starts Upload to-paris');
  expect(output).toContain('The large upload to-lyon is done.');
  expect(output).toMatch(/leaves 1 in Terminated\nFiles left: 0\n$/);
});
