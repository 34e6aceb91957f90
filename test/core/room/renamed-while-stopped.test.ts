import { expect, test } from 'vitest';
import { Disk } from '../disk.ts';
import { FRESH, input, ROOM, STUFFY, startGateway } from './rig.ts';

const BARE = { sensors: { air: { driver: 'mqtt', topic: 'air' } }, window: undefined, heating: undefined };
const siteWith = (name, room) => ({ room: BARE, site: { rooms: { [name]: room } } });

async function learn({ run }) {
  for (let minute = 0; minute < 120; minute += 1)
    await run(1, { wall: { co2: 900 + 20 * (minute % 30), temperature: 21 + 0.1 * (minute % 4) } });
}

/** Runs `use` on room `old`, stops, and starts with that room as `art`. */
async function renamed(room, use, { fault = undefined, next = room } = {}) {
  const disk = new Disk();
  const before = siteWith('old', room);
  const first = await startGateway({ disk, ...before });
  await use(first);
  await first.gateway.close();
  disk.fault = fault;
  const second = await startGateway({ disk, before, wallMs: first.clock.wallMs(), ...siteWith('art', next) });
  disk.fault = undefined;
  return { ...second, learned: first.gateway.learnedBy('old') };
}

test.each([undefined, 'failing'])(
  'a room keeps its learning, with the disk %s at the start',
  async (fault) => {
    const { gateway, learned } = await renamed(ROOM, learn, {
      fault,
    });
    await gateway.store.commit();
    expect(learned).not.toEqual((await startGateway()).gateway.learnedBy('b12'));
    expect(gateway.learnedBy('art')).toEqual(learned);
  },
);

test.each([undefined, 'failing'])(
  'a rewired room keeps its lock, with the disk %s at the start',
  async (fault) => {
    const next = { ...ROOM, window: { ...ROOM.window, open: 5, close: 6 } };
    const { gateway, run, timeline } = await renamed(ROOM, (rig) => rig.gateway.lock('old', true), {
      fault,
      next,
    });
    await gateway.store.commit();
    timeline.length = 0;
    await run(5, { wall: STUFFY });
    expect(gateway.stateOf('art').locked).toBe(true);
    expect(timeline.filter(([, output, level]) => level && /open|close/.test(output))).toEqual([]);
  },
);

test('a room keeps its fire input', async () => {
  const room = { ...ROOM, sensors: { ...ROOM.sensors, panel: input('fire') } };
  const { gateway, run, timeline } = await renamed(room, ({ run }) => run(1, { fire: 1 }));
  await run(5, { wall: STUFFY });
  expect(gateway.stateOf('art').alarms.map(({ code }) => code)).toContain('fire');
  expect(timeline).toEqual([]);
});

test('a room knows where its window is', async () => {
  const { run, timeline } = await renamed(ROOM, ({ run }) => run(2, { wall: FRESH }));
  await run(5, { wall: FRESH });
  expect(timeline).toEqual([]);
});
