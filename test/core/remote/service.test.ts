import { connectAsync } from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { startAedes } from '../../support/aedes.ts';
import { Installation } from '../../support/installation.ts';
import { eventually } from '../../support/processes.ts';

test('the service heats and airs rooms through MQTT devices, and leaves them safe', async () => {
  const url = await startAedes();
  const devices = await connectAsync(url, { reconnectPeriod: 0 });
  onTestFinished(() => void devices.end(true));
  const last = {};
  devices.on('message', (topic, payload) => {
    last[topic] = String(payload);
  });
  await devices.subscribeAsync(['cmnd/#', 'z/+/set']);

  const sensors = { desk: { driver: 'mqtt', preset: 'zigbee2mqtt', topic: 'z/desk' } };
  const rooms = {
    lab: { sensors, heating: { driver: 'mqtt', preset: 'tasmota', topic: 'heater' } },
    hall: {
      sensors,
      heating: { driver: 'mqtt-valve', preset: 'zigbee2mqtt', topic: 'z/head', control: 'setpoint' },
    },
    gym: {
      sensors,
      window: { driver: 'mqtt-cover', preset: 'zigbee2mqtt', topic: 'z/sash', travelSeconds: 1 },
    },
  };
  const { service, observer } = await new Installation({ mqtt: { url }, rooms }).startObserved();
  await observer.command({ window: 0.4, minutes: 5 }, 'gym');
  await eventually(async () => {
    // The reading is repeated, since the service may be online before its sensor has subscribed.
    await observer.publish('z/desk', { co2: 600, temperature: 14 });
    expect(last).toEqual({
      'cmnd/heater/PulseTime1': '460',
      'cmnd/heater/POWER1': 'ON',
      'z/head/set': '{"occupied_heating_setpoint":26}',
      'z/sash/set': '{"position":40}',
    });
  }, 10_000);

  expect(await service.end('SIGTERM')).toBe(0);
  await eventually(
    () =>
      expect(last).toMatchObject({
        'cmnd/heater/POWER1': 'OFF',
        'z/head/set': '{"occupied_heating_setpoint":18}',
        'z/sash/set': '{"position":0}',
      }),
    3000,
  );
});
