import { expect, test } from 'vitest';
import { Installation, mqttRoom } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { expectNoGap } from '../support/observer.ts';
import { recordsAreAdded } from '../support/sqlite3.ts';

test('an override and all history outlast kill -9 while the broker is down', async () => {
  const broker = await Mosquitto.started();
  const observer = await broker.observe();
  const rooms = { lab: mqttRoom('lab'), hall: mqttRoom('hall') };
  const installation = new Installation({ mqtt: { url: broker.url }, rooms });
  const first = installation.start();
  await observer.nextRecord();
  expect(await observer.command({ id: 'a1', window: 0.6, minutes: 20 })).toEqual({ id: 'a1', ok: true });
  const { overrideUntil } = await observer.stateBecomes({ mode: 'override' });

  await broker.stop();
  await recordsAreAdded(installation, 2);
  await first.end('SIGKILL');
  installation.start();
  await recordsAreAdded(installation, 2);
  await broker.start();

  for (const room of Object.keys(rooms)) {
    await observer.nextRecord(room);
    expectNoGap(observer.history(room));
  }
  await observer.statusBecomes('online');
  expect(await observer.nextState()).toMatchObject({ mode: 'override', window: 0.6, overrideUntil });
  await observer.publish('sensors/hall', { co2: 1800 });
  await observer.stateBecomes({ window: 1 }, 'hall');
});
