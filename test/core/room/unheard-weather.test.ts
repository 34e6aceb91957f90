import { expect, test } from 'vitest';
import { Disk } from '../disk.ts';
import { CALM, OUTDOOR, startGateway } from './rig.ts';

/** It needs a wide window, and is not yet bad enough for an alarm of its own. */
const STUFFY = { co2: 1480, temperature: 22 };
const site = { outdoor: OUTDOOR };

test('an MQTT weather sensor that never reports limits the opening once it is overdue, also after a restart', async () => {
  const disk = new Disk();
  const room = await startGateway({ disk, site });
  expect(await room.run(15, { wall: STUFFY })).toMatchObject({ window: 1, mode: 'auto', alarms: [] });
  expect(await room.run(3, { wall: STUFFY })).toMatchObject({ window: 0.2, mode: 'safety' });
  expect(room.alarms()).toEqual(['weather-unknown', 'sensor-silent']);

  const restarted = await startGateway({ disk, site });
  expect(restarted.send({ wall: STUFFY }).window).toBe(0.2);
  expect(restarted.send({ roof: CALM })).toMatchObject({ window: 1, alarms: [] });
});

test('one that has shown itself to be a thermometer limits nothing when it falls silent', async () => {
  const disk = new Disk();
  await (await startGateway({ disk, site })).run(2, { roof: { temperature: 12 } });
  const room = await startGateway({ disk, site });
  expect((await room.run(20, { wall: STUFFY })).window).toBe(1);
  expect(room.alarms()).toEqual(['sensor-silent']);
});

test('nor does one whose preset gives no weather', async () => {
  const roof = { driver: 'mqtt', topic: 'roof', preset: 'tasmota' };
  const room = await startGateway({ site: { outdoor: { sensors: { roof } } } });
  expect((await room.run(20, { wall: STUFFY })).window).toBe(1);
});
