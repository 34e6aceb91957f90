import { expect, test } from 'vitest';
import { startAedes } from '../../support/aedes.ts';
import { Installation, mqttRoom } from '../../support/installation.ts';
import { Observer, ROOT } from '../../support/observer.ts';
import { eventually } from '../../support/processes.ts';

test('a stored reading is not fresh, and a stored command is not run', async () => {
  const url = await startAedes();
  const device = await Observer.connect(url);
  await device.publish('sensors/lab', { co2: 1800 }, true);
  await device.publish(`${ROOT}/rooms/lab/set`, { id: 'old', window: 1 }, true);

  const { observer } = await new Installation({ mqtt: { url } }).startObserved();
  await observer.nextRecord();
  expect(device.results()).toEqual([]);
  for (const state of device.states())
    expect(state).toMatchObject({ co2: null, window: 0, mode: 'fallback' });

  await device.publish('sensors/lab', { co2: 640 });
  await observer.stateBecomes({ co2: 640 });
});

test('a retained command that arrives live is not run, though such a reading is used', async () => {
  const { observer } = await new Installation().startObserved();
  await observer.publish(`${ROOT}/rooms/lab/set`, { id: 'retained', window: 1 }, true);
  await observer.publish(`${ROOT}/rooms/lab/set`, '', true);
  await observer.publish('sensors/lab', { co2: 640 }, true);
  await observer.stateBecomes({ co2: 640, mode: 'auto', window: 0 });

  await observer.command({ id: 'plain', mode: 'auto' });
  expect(observer.results()).toEqual([{ id: 'plain', ok: true }]);
});

test('what is retained of a room that left during a stop is cleared', async () => {
  const mqtt = { url: await startAedes() };
  const installation = new Installation({ mqtt, rooms: { lab: mqttRoom('lab'), hall: mqttRoom('hall') } });
  const { service, observer } = await installation.startObserved();
  await observer.nextState('hall');
  await service.end('SIGTERM');

  const cleared = [];
  observer.client.on('message', (topic, payload) => payload.length === 0 && cleared.push(topic));
  installation.configure({ mqtt });
  installation.start();
  await eventually(() => expect(cleared).toEqual([`${ROOT}/rooms/hall/state`, `${ROOT}/rooms/hall/learned`]));
});
