import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { FRESH, input, ROOM, STUFFY, startGateway } from './rig.ts';

const folder = mkdtempSync(join(tmpdir(), 'chain-'));
afterAll(() => rmSync(folder, { recursive: true }));

function own(convert) {
  const file = join(folder, 'own.mjs');
  writeFileSync(file, `export default (_, { map }) => map(${convert});`);
  return { chain: [{ oplet: 'module', quantity: 'co2', file }] };
}

test('a steady room behind a deadband looks neither silent nor frozen', async () => {
  const room = await startGateway({ room: { chain: [{ oplet: 'deadband', quantity: 'co2', width: 100 }] } });
  expect((await room.run(1, { wall: { ...FRESH, co2: 600 } })).co2).toBe(600);
  expect((await room.run(1, { wall: { ...FRESH, co2: 650 } })).co2).toBe(600);
  for (let minute = 0; minute < 300; minute += 1)
    await room.run(1, { wall: { ...FRESH, co2: 600 + (minute % 7) } });
  expect(room.cycles.filter(({ state }) => state.mode !== 'auto' || state.alarms.length > 0)).toEqual([]);
});

test('a broken oplet makes the room fall back, and a fire input still acts at once', async () => {
  const sensors = { ...ROOM.sensors, alarm: input('fire') };
  const room = await startGateway({ room: { sensors, ...own('() => NaN') } });
  expect(await room.run(30, { wall: STUFFY, fire: 0 })).toMatchObject({ co2: null, mode: 'fallback' });
  room.send({ fire: 1 });
  await room.clock.advance(0);
  expect(room.state().mode).toBe('safety');
});

test('a reload takes in an edited module, keeps an unchanged one running, and refuses a broken one', async () => {
  const room = await startGateway({ room: own('(ppm) => ppm + 1') });
  const { sensorGroup } = room.gateway.room('b12');
  await room.reload({ room: own('(ppm) => ppm + 1') });
  await expect(room.reload({ room: own('{{') })).rejects.toThrow('own.mjs cannot be used');
  expect(room.gateway.room('b12').sensorGroup).toBe(sensorGroup);
  expect((await room.run(1, { wall: FRESH })).co2).toBe(451);
  await room.reload({ room: own('(ppm) => ppm + 2') });
  expect((await room.run(1, { wall: FRESH })).co2).toBe(452);
});

/** Runs the built command from elsewhere, on a site in a folder whose name a URL must escape. */
function casement(args, chain, stdin = '') {
  const siteFolder = join(folder, 'east wing #2');
  mkdirSync(siteFolder, { recursive: true });
  copyFileSync('examples/oplets/limit-rise.js', join(siteFolder, 'limit-rise.mjs'));
  const site = join(siteFolder, 'site.json');
  writeFileSync(site, JSON.stringify({ rooms: { b12: { ...ROOM, chain } } }));
  return spawnSync(process.execPath, ['dist/casement.js', ...args, site], { input: stdin, encoding: 'utf8' });
}

test("cosim runs a module from the site file's folder", () => {
  const lines = [450, 3000].map((co2, minute) =>
    JSON.stringify({ time: `2027-01-11T08:0${minute}:00Z`, rooms: { b12: { co2, temperature: 22 } } }),
  );
  const openingWith = (most) => {
    const chain = [{ oplet: 'module', quantity: 'co2', file: 'limit-rise.mjs', options: { most } }];
    const { stdout } = casement(['cosim', '--config'], chain, lines.join('\n'));
    return JSON.parse(stdout.split('\n')[1]).rooms.b12.window;
  };
  expect(openingWith(1)).toBe(0);
  expect(openingWith(5000)).toBeGreaterThan(0);
});

test.each([
  [{ oplet: 'meen' }, 'chain[0].oplet is not a known oplet. Did you mean "mean"?'],
  [{ oplet: 'mean', counts: 2 }, 'chain[0].counts is not a known key. Did you mean "count"?'],
  [{ oplet: 'spike' }, 'chain[0].tolerance is missing. How far from the median'],
  [{ oplet: 'mean', quantity: 'wind' }, 'No step may touch a safety input'],
  [{ oplet: 'mean', sensor: 'wal' }, 'chain[0].sensor names no sensor of this room'],
  [{ oplet: 'module', file: 'absent.js' }, 'east wing #2/absent.js'],
])('check refuses %j', (step, message) => {
  const { status, stderr } = casement(['check'], [{ quantity: 'co2', ...step }]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});
