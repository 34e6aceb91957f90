import { expect, test } from 'vitest';
import { outputOf, PROJECT_FOLDER } from '../support/processes.ts';

test('the CO2 lecture prints each transition and result, and leaves exactly one token', async () => {
  const output = await outputOf(['npm', 'run', '--silent', 'example:co2'], { cwd: PROJECT_FOLDER });
  expect(output.trimEnd().split('\n')).toEqual([
    'location',
    '[0, 2, 4, 6, 8, 10, 12, 14, 16, 18]',
    'curation',
    '[2, 4, 6, 8, 10, 12]',
    't3',
    'compute',
    '42',
    'heat_plus',
    'store',
    'Tokens left: {"Terminated":1}',
  ]);
});
