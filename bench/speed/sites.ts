import { Random } from '../../src/simulation/random.ts';

export const WEEKDAYS = [{ days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '08:30', to: '16:30' }];
/** A timetable, so that it is looked up, but one under which the rooms are busy whenever the benchmark runs. */
const EVERY_DAY = [{ days: ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'], from: '00:00', to: '24:00' }];
const SIMULATED = { driver: 'simulated' };

type SiteFile = Record<string, unknown> & { rooms: Record<string, object> };

function rooms(count: number, room: (index: number) => object): Record<string, object> {
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`r${index}`, room(index)]));
}

export function mqttSite(gateway: string, url: string, roomCount: number): SiteFile {
  const room = (index: number): object => ({
    schedule: EVERY_DAY,
    sensors: { wall: { driver: 'mqtt', topic: `sensors/r${index}` } },
    window: SIMULATED,
    heating: SIMULATED,
  });
  return { gateway, timezone: 'Europe/Paris', mqtt: { url }, rooms: rooms(roomCount, room) };
}

export function simulatedSite(roomCount: number): string {
  const room = (index: number): object => ({
    volumeM3: 120 + 10 * index,
    schedule: WEEKDAYS,
    sensors: { wall: SIMULATED },
    window: SIMULATED,
    heating: SIMULATED,
  });
  return JSON.stringify({
    timezone: 'Europe/Paris',
    outdoor: { sensors: { roof: SIMULATED } },
    rooms: rooms(roomCount, room),
  });
}

/** Readings in turn for each room: lessons that swing CO2 by 900 ppm in 720 readings, under a real sensor's noise. */
export function* noisyReadings(roomCount: number): Generator<[topic: string, payload: string], never> {
  const random = new Random(1);
  for (let round = 0; ; round += 1) {
    for (let index = 0; index < roomCount; index += 1) {
      const swing = Math.sin((2 * Math.PI * round) / 720 + index);
      const co2 = Math.round(950 + 450 * swing + 15 * random.normal());
      const temperature = Number((21 + swing + 0.05 * random.normal()).toFixed(2));
      yield [`sensors/r${index}`, JSON.stringify({ co2, temperature, humidity: 45 })];
    }
  }
}
