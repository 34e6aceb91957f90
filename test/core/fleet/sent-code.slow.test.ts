import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { loadTool } from '../../../src/fleet/code/load-tool.ts';
import { eventually } from '../../support/processes.ts';
import { FleetRig, key, namesOf } from './rig.ts';

async function send(rig, code, options = {}) {
  return (await rig.client()).run(await loadTool(code), { code, key, fanOut: 2, ...options });
}

async function fleetOf(count, parts = {}) {
  const rig = await FleetRig.start();
  await rig.join(namesOf(count), parts);
  return rig;
}

test('the example sorts, also when the root pins no key and so takes no part', async () => {
  const rig = await fleetOf(4);
  await rig.join(['a-keyless'], { keys: [] });
  const numbers = Array.from({ length: 1001 }, (_, at) => ((at * 7919) % 503) - 250.5);
  const code = readFileSync('examples/fleet/sort.js', 'utf8');
  const { result, answered, rounds } = await send(rig, code, { args: numbers.map(String) });
  expect([result, answered, rounds]).toEqual([numbers.toSorted((a, b) => a - b), namesOf(4), 1]);
});

test('code keeps its storage between rounds, sees the rooms but no password, and ends with its run', async () => {
  vi.stubEnv('CASEMENT_MQTT_PASSWORD', 'secret');
  const rig = await fleetOf(1, { rooms: () => ({ lab: { co2: 700 } }) });
  const code = `export default {
    onTree(_, { storage, rooms }) {
      storage.set('sum', (storage.get('sum') ?? 0) + rooms.lab.co2);
      return [storage.get('sum'), process.env.CASEMENT_MQTT_PASSWORD ?? null, process.pid];
    },
    stopLoop: (_, { number }) => number === 3,
  }`;
  const [[sum, password, pid]] = (await send(rig, code)).result;
  vi.unstubAllEnvs();
  expect([sum, password]).toEqual([2100, null]);
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow(/ESRCH/), 5000);
});

test.each([
  ['spins', 'for (;;);', /over its time/, 8000],
  [
    'fills its heap',
    'for (const kept = []; ; ) kept.push(new Array(1e5).fill(1.5));',
    /out of memory/,
    20_000,
  ],
  ['takes a large buffer', 'return Buffer.alloc(300e6).length;', /allocation failed/, 20_000],
  ['throws in a timer', 'return new Promise(() => setTimeout(() => oops));', /oops is not defined/, 20_000],
  ['exits', 'process.exit(3);', /status 3/, 20_000],
])('code that %s on the root costs that answer only', async (_, fault, reason, deadlineMs) => {
  const code = `export default { onTree(_, { name }) { if (name === 'g00') { ${fault} } return name; } }`;
  const { result, missing } = await send(await fleetOf(2), code, { deadlineMs });
  expect(result).toEqual(['g01']);
  expect(missing).toEqual([{ gateway: 'g00', reason: expect.stringMatching(reason) }]);
});

test('code that is not signed is not run', async () => {
  const { missing } = await send(await fleetOf(1), 'export default {}', { key: undefined });
  expect(missing).toEqual([{ gateway: 'g00', reason: 'This tool runs only when signed.' }]);
});

test.each([
  ['export default 3', /must be an object/],
  ['export default { ontree() {} }', /"ontree" is not a hook.*onTree/],
  ['export default {', /cannot be loaded/],
  ["import './other.js'", /cannot be loaded.*other\.js/],
])('%s is no tool', (code, message) => expect(loadTool(code)).rejects.toThrow(message));
