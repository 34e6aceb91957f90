import { expect, test } from 'vitest';
import { knowledgeFrom, NO_KNOWLEDGE } from '../../../src/control/learning/knowledge.ts';
import { DAY_MS } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { alarmsIn, highest, lowest, MONDAY_MS, occupied, startClassroom } from './closed-loop.ts';

test('the very first day is fresh and warm', async () => {
  const day = await (await startClassroom()).run(24);
  expect(highest(occupied(day), 'trueCo2')).toBeLessThan(1200);
  expect(lowest(occupied(day), 'trueC')).toBeGreaterThan(19);
  expect(alarmsIn(day)).toEqual([]);
});

test('what is learned survives a crash', async () => {
  const disk = new Disk();
  const before = await startClassroom({ disk, site: { cycleSeconds: 600 } });
  const untaught = before.learned();
  await before.run(18);
  const after = await startClassroom({ disk, wallMs: MONDAY_MS + DAY_MS });
  expect(after.learned()).toEqual(before.learned());
  expect(after.learned()).not.toEqual(untaught);
});

test.each([
  null,
  {},
  { ...NO_KNOWLEDGE, habits: { ...NO_KNOWLEDGE.habits, daysSeen: [] } },
  { ...NO_KNOWLEDGE, airflow: { ...NO_KNOWLEDGE.airflow, exponent: null } },
])('saved knowledge that is not whole is not used (%#)', (saved) => {
  expect(knowledgeFrom(saved)).toBeUndefined();
});

test('a thermal model that was saved before rooms learned the sun keeps all that it knew', () => {
  const { quickSun, slowSun, ...warmth } = { ...NO_KNOWLEDGE.fit.warmth, envelope: 0.37 };
  const covariances = Array.from({ length: 100 }, (_, index) => index + 1);
  const { fit } = knowledgeFrom({ ...NO_KNOWLEDGE, fit: { warmth, covariances } });
  expect(fit.warmth).toEqual({ ...warmth, quickSun, slowSun });
  const isSun = (place) => place === 8 || place === 9;
  const sunless = fit.covariances.filter((_, index) => !isSun(index % 12) && !isSun(Math.floor(index / 12)));
  expect(sunless).toEqual(covariances);
});
