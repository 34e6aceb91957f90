import { describe, expect, test } from 'vitest';
import { Disk } from '../disk.ts';
import { input, ROOM, STUFFY, startGateway } from './rig.ts';

const PANEL = { driver: 'mqtt', topic: 'panel', fields: { fire: 'fire' } };
const inRoom = (sensors) => ({ room: { sensors: { ...ROOM.sensors, ...sensors } } });
const inOwls = (sensors) => ({ site: { rooms: { owls: { sensors } } } });
const outdoors = (sensors) => ({ site: { outdoor: { sensors } } });
const hasFire = ({ gateway }, room = 'b12') =>
  gateway.stateOf(room).alarms.some(({ code }) => code === 'fire');

describe.each([
  ['MQTT', PANEL, (fire) => ({ panel: { fire } })],
  ['GPIO', input('fire'), (fire) => ({ fire: Number(fire) })],
])('a fire on %s', (_, panel, says) => {
  test.each([
    ['its sensor is renamed', inRoom({ panel }), inRoom({ detector: panel })],
    ['its sensor comes from another room', inOwls({ panel }), inRoom({ panel })],
    ['its sensor moves outdoors', inRoom({ panel }), outdoors({ panel })],
    [
      'its sensor gets another address',
      inRoom({ panel }),
      inRoom({ panel: { ...panel, ...otherAddress(panel) } }),
    ],
  ])('holds when %s, by a reload or a restart', async (_, before, after) => {
    const disk = new Disk();
    const room = await startGateway({ ...before, disk });
    room.send(says(true));
    await room.clock.advance(0);
    const restarted = await startGateway({ ...after, disk });
    restarted.send({ wall: STUFFY });
    await restarted.clock.advance(10_000);
    expect([hasFire(restarted), restarted.switches]).toEqual([true, []]);

    await room.reload(after);
    expect(hasFire(room)).toBe(true);
  });

  test('that has ended does not come back with an old name', async () => {
    const room = await startGateway(inRoom({ panel }));
    room.send(says(true));
    await room.reload(inRoom({ detector: panel }));
    room.send(says(false));
    await room.reload(inRoom({ panel }));
    expect(hasFire(room)).toBe(false);
  });

  test('ends when its sensor leaves the site file, and holds again when it returns', async () => {
    const room = await startGateway(inRoom({ panel }));
    room.send(says(true));
    await room.reload({});
    expect(hasFire(room)).toBe(false);
    await room.reload(inRoom({ detector: panel }));
    expect(hasFire(room)).toBe(true);
  });
});

function otherAddress({ driver }) {
  return driver === 'mqtt' ? { topic: 'elsewhere' } : { pin: 6 };
}

test('two rooms that swap their panels swap their hazards', async () => {
  const quiet = { ...PANEL, topic: 'quiet' };
  const room = await startGateway({ ...inRoom({ panel: PANEL }), ...inOwls({ panel: quiet }) });
  room.send({ panel: { fire: true }, quiet: { fire: false } });
  await room.reload({ ...inRoom({ panel: quiet }), ...inOwls({ panel: PANEL }) });
  expect([hasFire(room), hasFire(room, 'owls')]).toEqual([false, true]);
});

test('the hold after a gust runs on through a rename', async () => {
  const mast = { driver: 'mqtt', topic: 'mast' };
  const room = await startGateway(outdoors({ mast }));
  room.send({ mast: { wind: 20 } });
  await room.run(6, { wall: STUFFY, mast: { wind: 2 } });
  await room.reload(outdoors({ roof: mast }));
  expect((await room.run(3, { wall: STUFFY, mast: { wind: 2 } })).window).toBe(0);
  expect((await room.run(2, { wall: STUFFY, mast: { wind: 2 } })).window).toBe(1);
});

test.each([
  [PANEL, 'panel fire'],
  [input('fire'), 'gpio fire'],
  [
    { driver: 'modbus', line: '/dev/ttyUSB0', registers: { fire: { register: 0, table: 'coil' } } },
    'modbus fire',
  ],
  [{ driver: 'module', file: 'panel.mjs' }, 'module'],
])('a fire on %j that was saved with the source "%s" holds', async (panel, source) => {
  const { gateway, reload } = await startGateway();
  gateway.store.cell('hazard/room/b12/panel/fire').set({ phase: 'on', source });
  await reload(inRoom({ panel }));
  expect(hasFire({ gateway })).toBe(true);
});
