import { expect, test } from 'vitest';
import { checkAgainstOffice } from '../../bench/control/known-airflow.ts';

test("a real office's full airflow is learned from its CO2 to within a third", () => {
  const { known, learned } = checkAgainstOffice(
    '../shared/data/recordings/windesheim-office.csv',
  ).positions.at(-1);
  expect(Math.abs(learned / known - 1)).toBeLessThan(1 / 3);
});
