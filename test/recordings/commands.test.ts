import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';

const casement = (...args) =>
  JSON.parse(execFileSync(process.execPath, ['dist/casement.js', ...args, '--json'], { encoding: 'utf8' }));

test('a week in a real office is aired by day and left shut at the weekend', () => {
  const replay = casement('replay', '../shared/data/recordings/uci-office.txt', '--timezone', 'UTC');
  expect(replay).toMatchObject({
    readings: 8143,
    co2: { mean: 606.5 },
    decisions: 8142,
    cycles: { fallback: 0 },
  });
  const openingAt = (time) => replay.moves.findLast((move) => move.time <= time)?.window ?? 0;
  expect(openingAt('2015-02-09T17:00')).toBe(1);
  expect(openingAt('2015-02-07T12:00')).toBe(0);
  expect(openingAt('2015-02-06T03:00')).toBe(0);
  expect(replay.windowMoves).toBeLessThan(60);
});

test('no move is explained as not being worth a move', () => {
  const recording = '../shared/data/recordings/windesheim-office.csv';
  const { moves } = casement('replay', recording, '--timezone', 'UTC', '--config', 'config/classroom.json');
  const reasons = moves.map(({ reason }) => reason).join('\n');
  expect(reasons).toContain('airing now helps');
  expect(reasons).not.toContain('a move would cost more');
});

test.each(['BEL_VLG_Uccle.064470_TMYx.2007-2021.epw', 'USA_CO_Denver.Intl.AP.725650_TMY3.epw'])(
  'January needs more heat than July in %s',
  (name) => {
    const kwhFrom = (start) =>
      casement(
        'simulate',
        '--config',
        'config/classroom.json',
        '--weather',
        `../shared/data/weather/${name}`,
        '--start',
        start,
      ).total.kwh;
    expect(kwhFrom('2027-01-04')).toBeGreaterThan(10 * kwhFrom('2027-07-12') + 50);
  },
);
