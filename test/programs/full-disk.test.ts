import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { expectNoGap, withAlarm } from '../support/observer.ts';
import { smallDisk } from '../support/small-disk.ts';

async function useSmallDisk(installation: Installation) {
  const disk = await smallDisk(2 * 1024 * 1024);
  installation.data = join(disk.folder, 'data');
  return disk;
}

test('a full disk raises an alarm while rooms stay controlled, and then no history is missing', async () => {
  const broker = await Mosquitto.started();
  const observer = await broker.observe();
  const installation = new Installation({ mqtt: { url: broker.url } });
  const disk = await useSmallDisk(installation);
  installation.start();
  await observer.nextRecord();

  disk.fill();
  await observer.stateBecomes(withAlarm('storage-fault', /full/));
  await observer.publish('sensors/lab', { co2: 1800 });
  await observer.stateBecomes({ co2: 1800, window: 1, mode: 'auto' });
  const refusal = { id: 'a1', ok: false, error: expect.stringContaining('a restart would lose it') };
  expect(await observer.command({ id: 'a1', window: 0.6 })).toEqual(refusal);
  await observer.stateBecomes({ mode: 'override', window: 0.6 });

  disk.free();
  await observer.stateBecomes({ alarms: [] });
  expect(await observer.command({ id: 'a1', window: 0.6 })).toEqual({ id: 'a1', ok: true });
  await observer.nextRecord();
  expectNoGap(observer.history());
});

test('a restart on a full disk keeps an acknowledged override', async () => {
  const installation = new Installation();
  const disk = await useSmallDisk(installation);
  const first = await installation.startObserved();
  await first.observer.command({ id: 'a1', window: 0.6 });
  disk.fill();
  await first.observer.stateBecomes(withAlarm('storage-fault'));
  expect(await first.service.end('SIGTERM')).toBe(0);

  const { observer } = await installation.startObserved();
  await observer.stateBecomes({ mode: 'override', window: 0.6 });
  disk.free();
  await observer.stateBecomes({ alarms: [] });
  expect(await observer.nextRecord()).toMatchObject({ mode: 'override', window: 0.6 });
});

test('a first start on a full disk controls rooms, and records once there is space', async () => {
  const installation = new Installation();
  const disk = await useSmallDisk(installation);
  disk.fill();
  const { observer } = await installation.startObserved();
  await observer.publish('sensors/lab', { co2: 1800 });
  await observer.stateBecomes({ window: 1, ...withAlarm('storage-fault') });

  disk.free();
  await observer.stateBecomes({ alarms: [] });
  expect(await observer.nextRecord()).toMatchObject({ window: 1 });
});
