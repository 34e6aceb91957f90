import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { SiteDevices } from '../../../src/service/site-devices.ts';
import { HOUR_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

function siteWith(sensor: object) {
  const lab = { sensors: { wall: sensor }, heating: { driver: 'simulated' } };
  return parseSite(JSON.stringify({ rooms: { lab } }), 'site');
}

async function temperatureAfterAnHour(isHeated: boolean) {
  const clock = new VirtualClock(Date.UTC(2027, 0, 11));
  const before = siteWith({ driver: 'mqtt', topic: 'sensors/lab' });
  const devices = new SiteDevices(before, { clock } as never);
  await devices.prepare(before);
  const relay = devices.relay('lab', 'heat', before.rooms.lab?.heating as never);

  const after = siteWith({ driver: 'simulated' });
  await devices.prepare(after);
  relay.set(isHeated);
  let temperatureC = Number.NaN;
  const sensor = devices.sensor('lab', after.rooms.lab?.sensors.wall as never, () => {});
  sensor.subscribe(({ temperature = Number.NaN }) => {
    temperatureC = temperature;
  });
  await clock.advance(HOUR_MS);
  return temperatureC;
}

test('the air of a simulated sensor that a reload adds answers to the outputs that were there', async () => {
  expect(await temperatureAfterAnHour(true)).toBeGreaterThan((await temperatureAfterAnHour(false)) + 1);
});
