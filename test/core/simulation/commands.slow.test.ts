import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../disk.ts';

function casement(args, input = '') {
  return spawnSync(process.execPath, ['dist/casement.js', ...args], { input, encoding: 'utf8' });
}

function file(name, text) {
  const path = join(tempFolder(), name);
  writeFileSync(path, text);
  return path;
}

const CLASSROOM = ['--config', 'config/classroom.json'];

test.each([
  [['check', 'config/classroom.json'], 0, ''],
  [['check', 'nowhere.json'], 2, 'there is no such file'],
  [['check', 'package.json'], 2, 'line 2: name is not a known key'],
  [['chek'], 2, 'Did you mean check?'],
  [['simulate', ...CLASSROOM, '--days', 'two'], 2, 'must be a number'],
  [['simulate', ...CLASSROOM, '--start', '2027-02-30'], 2, '--start must be a date'],
  [['replay', 'nowhere.csv', '--json'], 2, 'nowhere.csv'],
])('casement %j exits with %d', (args, status, message) => {
  expect(casement(args)).toMatchObject({ status, stderr: expect.stringContaining(message) });
});

test('the demo starts in a lesson, and says where to subscribe', () => {
  const { status, stdout } = casement(['demo', '--minutes', '0', '--port', '0']);
  expect(status).toBe(0);
  expect(stdout).toMatch(/mosquitto_sub -h 127\.0\.0\.1 -p \d+ -t 'casement\/demo\/#'/);
  expect(stdout).toMatch(/science +\d{3,4} +\d\d\.\d +[1-9]\d+ %/);
});

describe('simulate', () => {
  const scores = (...args) => casement(['simulate', '--days', '3', '--json', ...args]);

  test('it repeats exactly, and fails only past a threshold', () => {
    const { total } = JSON.parse(scores(...CLASSROOM).stdout);
    const within = scores(...CLASSROOM, '--max-kwh', String(total.kwh));
    expect([within.status, JSON.parse(within.stdout).total]).toEqual([0, total]);
    const past = scores(...CLASSROOM, '--max-window-moves', String(total.windowMoves - 1));
    expect([past.status, JSON.parse(past.stdout).failures]).toEqual([
      1,
      [expect.stringContaining('window moves')],
    ]);
  });

  test('what if: a tighter CO2 limit costs heat', () => {
    const { total, changed } = JSON.parse(scores(...CLASSROOM, '--co2-ppm', '750').stdout);
    expect(changed.extraKwh).toBeGreaterThan(0);
    expect(changed.extraKwh).toBeCloseTo(changed.total.kwh - total.kwh);
  });

  test('control keeps a room fresher and warmer than none', () => {
    const simulated = { driver: 'simulated' };
    const idle = { sensors: { wall: simulated } };
    const site = {
      timezone: 'UTC',
      rooms: { idle, run: { ...idle, window: simulated, heating: simulated } },
    };
    const { rooms } = JSON.parse(scores('--config', file('site.json', JSON.stringify(site))).stdout);
    expect(rooms.idle).toMatchObject({ kwh: 0, windowMoves: 0 });
    expect(rooms.run.ppmHours).toBeLessThan(rooms.idle.ppmHours / 50);
    expect(rooms.run.kelvinHours).toBeLessThan(rooms.idle.kelvinHours / 10);
  });
});

describe('cosim', () => {
  const timeAt = (seconds) => new Date(Date.parse('2027-01-11T09:00Z') + seconds * 1000).toISOString();
  const line = (seconds, b12, rain = false) =>
    JSON.stringify({ time: timeAt(seconds), outdoor: { temperature: 3, wind: 4, rain }, rooms: { b12 } });
  const answers = (lines) =>
    casement(['cosim', ...CLASSROOM], lines.join('\n'))
      .stdout.trim()
      .split('\n')
      .map(JSON.parse);

  test('each line is answered from that line', () => {
    const stuffy = { co2: 1900, temperature: 17 };
    const [first, wet, silent] = answers([line(0, stuffy), line(60, stuffy, true), line(7200, {})]);
    expect(first).toMatchObject({
      time: timeAt(0),
      rooms: { b12: { window: expect.toSatisfy((n) => n > 0), heating: 1 } },
    });
    expect(wet.rooms.b12).toMatchObject({
      window: expect.toSatisfy((n) => n > 0 && n <= 0.3),
      reason: expect.stringContaining('raining'),
      alarms: [],
    });
    expect(silent.rooms.b12.reason).toContain('no temperature reading');
    expect(silent.rooms.b12.alarms).toEqual(['co2-missing', 'temperature-missing', 'sensor-silent']);
  });

  test('a site with no outdoor sensor misses none, until its lines have had one', () => {
    const indoors = (seconds) =>
      JSON.stringify({
        time: timeAt(seconds),
        rooms: { b12: { co2: 500 + seconds / 100, temperature: 21 } },
      });
    const simulated = { driver: 'simulated' };
    const site = file(
      'site.json',
      JSON.stringify({ rooms: { b12: { sensors: { wall: simulated }, window: simulated } } }),
    );
    const lines = [indoors(0), indoors(1800), line(1860, { co2: 520 }, true), indoors(3600)];
    const { stdout } = casement(['cosim', '--config', site], lines.join('\n'));
    const rooms = stdout
      .trim()
      .split('\n')
      .map((each) => JSON.parse(each).rooms.b12);
    expect(rooms.map(({ alarms }) => alarms.length > 0)).toEqual([false, false, false, true]);
    expect(rooms[2].reason).toContain('raining');
  });

  test('a command is obeyed on its own line, and a wrong one is passed over with a word', () => {
    const air = { co2: 500, temperature: 21 };
    const lines = [
      line(0, { ...air, set: { window: 0.4, minutes: 5 } }),
      line(60, { ...air, set: { window: 7 } }),
      line(360, air),
    ];
    expect(answers(lines).map(({ rooms: { b12 } }) => [b12.window, b12.mode])).toEqual([
      [0.4, 'override'],
      [0.4, 'override'],
      [0, 'auto'],
    ]);
    expect(casement(['cosim', ...CLASSROOM], lines.join('\n')).stderr).toContain('"set" is refused');
  });

  test('so is each of many rooms, however close the lines are in time', () => {
    const names = Array.from({ length: 30 }, (_, index) => `r${index}`);
    const each = (value) => Object.fromEntries(names.map((name) => [name, value]));
    const simulated = { driver: 'simulated' };
    const site = file(
      'site.json',
      JSON.stringify({ rooms: each({ sensors: { wall: simulated }, window: simulated }) }),
    );
    const lines = [450, 1900].map((co2) =>
      JSON.stringify({ time: timeAt(0), rooms: each({ co2, temperature: 22 }) }),
    );
    const last = JSON.parse(
      casement(['cosim', '--config', site], lines.join('\n')).stdout.trim().split('\n')[1],
    );
    expect(last.rooms).toEqual(
      each(expect.objectContaining({ reason: expect.stringContaining('1900 ppm') })),
    );
  });

  test('a line past the limit is refused, once long ones within it are answered', () => {
    const lines = [3, 3, 5].map((megabytes, step) => line(step * 60, {}).padEnd(megabytes * 1024 * 1024));
    const { status, stdout, stderr } = casement(['cosim', ...CLASSROOM], lines.join('\n'));
    expect([status, stderr]).toEqual([2, 'A line may have 4 MB at most.\n']);
    expect(stdout.trim().split('\n')).toHaveLength(2);
  });

  test('a misspelt key is pointed out once', () => {
    const { stderr } = casement(
      ['cosim', ...CLASSROOM],
      `${line(0, { CO2: 900 })}\n${line(60, { CO2: 900 })}\n`,
    );
    expect(stderr).toBe('"CO2" is not read. Did you mean "co2"?\n');
  });

  test.each([10, 60, 120])('minimum relay times hold as seen at steps of %d s', (stepSeconds) => {
    const lines = Array.from({ length: 400 }, (_, step) =>
      line(step * stepSeconds, { co2: 500, temperature: step % 2 ? 22 : 18 }),
    );
    const stretches = answers(lines)
      .map(({ rooms }) => rooms.b12.heating)
      .join('')
      .match(/0+|1+/g)
      .slice(0, -1);
    expect(stretches.length).toBeGreaterThan(2);
    expect(Math.min(...stretches.map(({ length }) => length * stepSeconds))).toBeGreaterThanOrEqual(300);
  });

  test.each([
    ['{', 'Line 2: it is not JSON.'],
    [line(-60, {}), "Line 2: its time is before the last line's"],
    ['{"time":"2027-02-31T10:00Z"}', 'not a day of the calendar'],
    ['{"time":"2027-01-11 10:00"}', 'with a zone'],
    [`{"time":"${timeAt(60)}","rooms":{"b21":{}}}`, 'no room "b21"'],
  ])('%s is refused', (bad, message) => {
    const result = casement(['cosim', ...CLASSROOM], `${line(0, {})}\n${bad}\n`);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

test('replay counts readings as recorded, and skips over a mistyped year', () => {
  const rows = ['10:00,500', '10:01,', '10:02,1900', '10:03,0', '10:10,450'].map(
    (row) => `2027-01-11 ${row}`,
  );
  const path = file('log.csv', ['time,co2', '2007-01-11 10:00,450', ...rows].join('\n'));
  expect(JSON.parse(casement(['replay', path, '--timezone', 'Europe/Paris', '--json']).stdout)).toMatchObject(
    {
      readings: 5,
      first: '2007-01-11T09:00:00.000Z',
      last: '2027-01-11T09:10:00.000Z',
      co2: { min: 0, mean: 660, max: 1900 },
      decisions: 11,
      windowMoves: 2,
    },
  );
});

test("a site's weather inputs are fed the simulated weather, wherever they are wired", () => {
  const input = (name, pin) => ({ driver: 'gpio', pin, input: name, activeLow: false });
  const scoresWith = (outdoor, indoor) => {
    const room = {
      simulation: { people: 25 },
      sensors: { wall: { driver: 'scd4x' }, ...indoor },
      window: { driver: 'simulated' },
    };
    const site = {
      timezone: 'UTC',
      outdoor: { sensors: { roof: { driver: 'simulated' }, ...outdoor } },
      rooms: { room },
    };
    const config = file('site.json', JSON.stringify(site));
    return JSON.parse(casement(['simulate', '--config', config, '--days', '1', '--json']).stdout);
  };
  const plain = scoresWith({}, {});
  expect(scoresWith({ mast: input('windAlarm', 5) }, {})).toEqual(plain);
  expect(scoresWith({}, { skylight: input('rain', 6) })).toEqual(plain);
});
