import { parseSite } from '../../src/config/read-site.ts';

export const ROOMS = ['lab', 'hall'];
export const SHADED_ROOM = 'lab';
export const TRAVEL_MS = 20_000;
export const PAUSE_MS = 1000;
export const HOLD_MS = 60_000;
export const STALE_MS = 100_000;
export const WARM_UP_MS = 20_000;
export const CO2_RANGE_PPM = [550, 2200];

const polling = { intervalSeconds: 20, staleSeconds: STALE_MS / 1000 };
const contact = (input, pin) => ({ driver: 'gpio', pin, input, activeLow: false, staleSeconds: 86_400 });

const timing = { travelSeconds: TRAVEL_MS / 1000, reversePauseSeconds: PAUSE_MS / 1000, dutyPercent: 100 };
const relay = (pin: number) => ({ driver: 'gpio', pin, activeLow: true });

function outputs(pin: number, inRain) {
  return {
    window: { driver: 'gpio', open: pin, close: pin + 1, activeLow: true, ...timing, ...inRain },
    heating: relay(pin + 2),
  };
}

function siteWith({
  cycleSeconds = 60,
  co2Ppm = 1000,
  medianOf = 3,
  frostC = 7,
  unit = { driver: 'gp8403', continuous: true },
}) {
  const mhz19 = { driver: 'mhz19', path: '/dev/serial0', warmUpSeconds: WARM_UP_MS / 1000 };
  const json = {
    gateway: 'test',
    timezone: 'UTC',
    cycleSeconds,
    safety: { holdMinutes: HOLD_MS / 60_000, frostC },
    outdoor: {
      sensors: {
        roof: { driver: 'mqtt', topic: 'roof', staleSeconds: STALE_MS / 1000 },
        panel: contact('fire', 5),
        intruders: contact('armed', 6),
      },
    },
    airUnits: { east: { ...unit, rooms: ROOMS, airflowM3PerHour: 200, bypass: relay(9), boost: relay(10) } },
    rooms: {
      lab: {
        sensors: { wall: { driver: 'scd4x', ...polling, medianOf } },
        ...outputs(16, { rainGap: 0 }),
        shade: { driver: 'gpio', up: 20, down: 21, activeLow: true, ...timing, windMetresPerSecond: 12 },
      },
      hall: {
        sensors: { door: { ...mhz19, ...polling, medianOf }, wall: { driver: 'sht4x', ...polling } },
        ...outputs(22, { kind: 'roof' }),
        comfort: { co2Ppm },
      },
    },
  };
  return parseSite(JSON.stringify(json), 'site');
}

/** What a reload may bring: another cycle, other limits, another air unit, or sensors that must start again. */
export const SITES = [
  {},
  { cycleSeconds: 45, co2Ppm: 800 },
  { cycleSeconds: 120, medianOf: 1 },
  { frostC: 6, unit: relay(11) },
].map(siteWith);
