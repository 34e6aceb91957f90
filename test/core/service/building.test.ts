import { expect, test } from 'vitest';
import { Installation, mqttRoom } from '../../support/installation.ts';
import { ROOT } from '../../support/observer.ts';
import { eventually } from '../../support/processes.ts';

test('boiler demand, away and what a room has learned are all on MQTT', async () => {
  const lab = { ...mqttRoom('lab'), heating: { driver: 'simulated', minOnSeconds: 0 } };
  const { observer } = await new Installation({ rooms: { lab } }).startObserved();
  const becomes = (topic, expected) =>
    eventually(() => expect(observer.at(topic).at(-1)).toMatchObject(expected));

  await observer.publish('sensors/lab', { co2: 450, temperature: 17 });
  await becomes('building/state', { away: false, boilerDemand: true, roomsHeating: 1 });
  await observer.publish(`${ROOT}/building/set`, { id: 'b1', away: true, days: 9 });
  await becomes('building/result', { id: 'b1', ok: true });
  await becomes('building/state', { away: true, boilerDemand: false });
  await becomes('rooms/lab/learned', { leakAirChangesPerHour: 0.25 });
});
