import { expect, test } from 'vitest';
import { Installation, mqttRoom } from '../../support/installation.ts';
import { withAlarm } from '../../support/observer.ts';

test('a room whose hardware is missing raises alarms, and does not stop another', async () => {
  const bare = {
    sensors: { wall: { driver: 'scd4x', bus: 250 }, door: { driver: 'mhz19', path: '/dev/casement-absent' } },
    window: { driver: 'gpio', open: 17, close: 27, travelSeconds: 30, activeLow: true },
    heating: { driver: 'gpio', pin: 22, activeLow: true },
  };
  // No chip has this label, so no pin moves even when this runs on a Pi.
  const installation = new Installation({ gpioChip: 'absent', rooms: { bare, lab: mqttRoom('lab') } });
  const { service, observer } = await installation.startObserved();

  await observer.stateBecomes(withAlarm('sensor-silent', /bare\/wall/), 'bare');
  await observer.stateBecomes(withAlarm('sensor-silent', /bare\/door/), 'bare');
  await observer.stateBecomes(withAlarm('window-fault', /GPIO/), 'bare');
  await observer.stateBecomes(withAlarm('heating-fault', /GPIO 22/), 'bare');

  await observer.publish('sensors/lab', { co2: 1800 });
  await observer.stateBecomes({ window: 1, mode: 'auto', alarms: [] });
  expect((await observer.nextRecord('bare')).path).toContain('reject');
  expect(await service.end('SIGTERM')).toBe(0);
});
