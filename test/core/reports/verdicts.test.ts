import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { standardNamed } from '../../../src/reports/standards.ts';
import { minutes, plansFor, roomOf, WEEKDAYS } from './support.ts';

const NAMES = ['en16798', 'en16798-bedroom', 'bb101', 'bb101-mechanical', 'france', 'uba'];
const verdict = (standard: string, ...stretches) => roomOf(minutes(...stretches), { standard }).verdict;
const inRoom = (schedule, standard: string, readings) =>
  roomOf(readings, { standard, plans: plansFor({ room: { schedule } }) }).verdict;
/** Of a room whose whole day's use is the first 100 minutes. */
const shortDay = (standard: string, ...stretches) =>
  inRoom([{ days: ['mon'], from: '00:00', to: '01:40' }], standard, minutes(...stretches));

describe('too little data', () => {
  const seconds = (ppm) => [0, 1, 2, 3].map((second) => [600 + second / 60, ppm]);

  test.each(NAMES)('passes no room under %s', (standard) => {
    const tooLittle = { outcome: 'unproven', reason: expect.stringContaining('Too little') };
    for (const readings of [seconds(500), [[600, 500]], minutes([600], [300, 500])]) {
      expect(roomOf(readings, { standard }).verdict).toMatchObject(tooLittle);
      expect(inRoom(WEEKDAYS, standard, readings)).toMatchObject(tooLittle);
    }
    expect(inRoom(WEEKDAYS, standard, minutes([511], [478, 500])).outcome).toBe('pass');
    expect(verdict(standard, [1440, 500]).outcome).toBe('pass');
  });

  test('says how much is needed, and names no category', () => {
    expect(inRoom(WEEKDAYS, 'en16798', minutes([600], [30, 500])).reason).toBe(
      "Too little to judge: 30 min was measured, and a day's use is 8 h. CO2 never read over 1220 ppm.",
    );
  });

  test.each([
    ['en16798', 24, 1300, 'unproven'],
    ['en16798', 25, 1300, 'fail'],
    ['bb101', 300, 1900, 'unproven'],
    ['bb101', 310, 1900, 'fail'],
    ['bb101', 21, 2100, 'fail'],
    ['uba', 1, 1100, 'fail'],
  ])(
    'fails a room only if the rest of the day could not save it: %s, %d min at %d',
    (standard, length, ppm, outcome) => {
      expect(inRoom(WEEKDAYS, standard, minutes([540], [length, ppm])).outcome).toBe(outcome);
    },
  );

  test('a stuffy start to a last day leaves BB101 in doubt', () => {
    expect(verdict('bb101', [1440 + 540, 600], [10, 1600])).toEqual({
      outcome: 'unproven',
      reason: expect.stringContaining('on 1 day measured only in part'),
    });
  });
});

describe('EN 16798-1', () => {
  test('has limits of 970, 1220 and 1770 ppm when outdoor air holds 420', () => {
    const edges = (outdoorPpm) => standardNamed('EN 16798-1', outdoorPpm).bands.map(({ upToPpm }) => upToPpm);
    expect(edges(420)).toEqual([970, 1220, 1770, null]);
    expect(edges(500)).toEqual([1050, 1300, 1850, null]);
    expect(roomOf(minutes([60, 970], [30, 971], [15, 1770], [6, 1771])).hoursByBand).toEqual([
      1, 0.5, 0.25, 0.1,
    ]);
  });

  test.each([
    [[[100, 970]], 'pass', /category I\./],
    [
      [
        [95, 1220],
        [5, 3000],
      ],
      'pass',
      /category II\./,
    ],
    [
      [
        [94, 1220],
        [6, 1221],
      ],
      'fail',
      /category III\./,
    ],
    [[[50, 600], [5], [45, 600]], 'pass', /missing for 5 min/],
    [[[50, 600], [4], [44, 600], [2, 1300]], 'unproven', /missing for 4 min/],
  ])('%j gives %s', (stretches, outcome, reason) => {
    expect(shortDay('en16798', ...stretches)).toEqual({ outcome, reason: expect.stringMatching(reason) });
  });
});

describe('BB101', () => {
  const night = [9 * 60, 450];
  test.each([
    ['bb101', [night, [420, 1499], night], 'pass'],
    ['bb101', [night, [420, 1500], night], 'fail'],
    ['bb101', [night, [20, 2100], [1, 1900], [20, 2100], [379, 900]], 'pass'],
    ['bb101', [night, [21, 2100], [399, 900]], 'fail'],
    ['bb101', [night, [100, 900], [30], [290, 900]], 'unproven'],
    ['bb101', [night], 'unproven'],
    ['bb101', [night, [10, 600]], 'unproven'],
    ['bb101', [[12 * 60], [24 * 60, 600]], 'unproven'],
    ['bb101', [[12 * 60], [48 * 60, 600]], 'pass'],
    ['bb101', [[9 * 60 + 1], [418, 600]], 'pass'],
    ['bb101-mechanical', [night, [420, 1100]], 'fail'],
    ['bb101-mechanical', [night, [21, 1600], [399, 700]], 'fail'],
  ])('%s: %j gives %s', (standard, stretches, outcome) => {
    expect(verdict(standard, ...stretches).outcome).toBe(outcome);
  });
});

test.each([
  [[[100, 800]], 'pass', 0, 0],
  [[[100, 1200]], 'fail', 2.5, 3],
  [[[100, 1600]], 'fail', 5, 5],
  [
    [
      [50, 600],
      [40, 1200],
      [10, 1600],
    ],
    'fail',
    1.914,
    2,
  ],
])('in France %j gives %s, with an ICONE of %d', (stretches, outcome, index, score) => {
  expect(shortDay('france', ...stretches)).toMatchObject({ outcome, icone: { index, score } });
});

test('UBA tells elevated from unacceptable', () => {
  expect(shortDay('uba', [100, 999]).outcome).toBe('pass');
  expect(verdict('uba', [60, 999], [10, 1500], [5, 2100])).toEqual({
    outcome: 'fail',
    reason: 'CO2 was over 1000 ppm for 15 min, and over 2000 ppm for 5 min.',
  });
});

test('losing readings never turns a failure into a pass', () => {
  const stretch = fc.tuple(fc.integer({ min: 5, max: 120 }), fc.constantFrom(500, 700, 700, 1300, 2200));
  let failures = 0;
  fc.assert(
    fc.property(fc.constantFrom(...NAMES), fc.array(stretch, { maxLength: 6 }), (standard, stretches) => {
      const within = (middle) => verdict(standard, [600, 500], ...middle, [60, 500]).outcome;
      if (within(stretches) !== 'fail') return;
      failures += 1;
      expect(within(stretches.map(([length, ppm]) => (ppm > 700 ? [length] : [length, ppm])))).toBe(
        'unproven',
      );
    }),
    { seed: 1, numRuns: 100 },
  );
  expect(failures).toBeGreaterThan(20);
});

test('unverified thresholds are named, and an unknown standard is refused', () => {
  const unverified = (name) => standardNamed(name, 420).unverified.join();
  expect(unverified('en16798-bedroom')).toContain('380, 550 and 950');
  expect(unverified('bb101-mechanical')).toContain('1500');
  expect(unverified('france')).toContain('800 and 1500');
  expect(() => standardNamed('constructor', 420)).toThrow(NAMES.join(', '));
});
