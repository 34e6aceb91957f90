import { expect, test } from 'vitest';
import { Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { expectNoGap, ROOT } from '../support/observer.ts';

test('a frozen broker is noticed, and loses no history or override through a kill', {
  timeout: 120_000,
}, async () => {
  const broker = await Mosquitto.started();
  const observer = await broker.observe();
  const installation = new Installation({ mqtt: { url: broker.url } });
  const first = installation.start();
  await observer.nextRecord();
  await observer.command({ id: 'a1', window: 0.6 });

  broker.freeze();
  await first.logged(/No link to the broker/, 60_000);
  await first.end('SIGKILL');
  const second = installation.start();
  await second.logged(/No link to the broker/);
  broker.thaw();

  await observer.nextRecord();
  expectNoGap(observer.history());
  await observer.statusBecomes('online');

  // Only MQTT 5 shows that a live command is retained, so silence must not be taken for an older broker.
  await observer.publish(`${ROOT}/rooms/lab/set`, { id: 'retained', window: 1 }, true);
  expect(await observer.nextRecord()).toMatchObject({ mode: 'override', window: 0.6 });
  expect(observer.results()).toEqual([{ id: 'a1', ok: true }]);
});
