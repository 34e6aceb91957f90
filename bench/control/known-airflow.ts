import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { parseSite } from '../../src/config/read-site.ts';
import { windowPerHour } from '../../src/control/learning/airflow.ts';
import { NO_KNOWLEDGE } from '../../src/control/learning/knowledge.ts';
import { firstObservation, observe } from '../../src/control/learning/observer.ts';
import { Sky } from '../../src/control/sky.ts';
import { Timetable } from '../../src/control/timetable.ts';
import { NO_HAZARDS } from '../../src/room/hazard-watch.ts';
import { settingsOf } from '../../src/room/settings.ts';
import { DAY_MS } from '../../src/time/clock.ts';
import { Zone } from '../../src/time/zone.ts';

const VOLUME_M3 = 75;
const FULL_M3_PER_HOUR = 240;
const LEARNING_MS = 7 * DAY_MS;

const OFFICE = {
  timezone: 'Europe/Amsterdam',
  rooms: {
    office: {
      volumeM3: VOLUME_M3,
      schedule: [{ days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '08:00', to: '18:00' }],
      sensors: { wall: { driver: 'simulated' } },
      window: { driver: 'simulated' },
    },
  },
};

export interface AirflowCheck {
  /** Air changes per hour at the end, by valve position. */
  positions: { valve: number; known: number; learned: number }[];
  /** The mean size of the error over every minute after the first week, as a share of the known airflow. */
  meanError: number;
}

/** Shows the learner a real office's CO2, with its supply valve as the window. It is never told the airflow. */
export function checkAgainstOffice(csvPath: string): AirflowCheck {
  const site = parseSite(JSON.stringify(OFFICE), 'office');
  const [room] = Object.values(site.rooms);
  if (!room) throw new Error('The office is missing');
  const settings = settingsOf(room, site.safety);
  const zone = new Zone(site.timezone);
  const timetable = new Timetable(room, zone);
  const rows = parse<Record<string, string>>(readFileSync(csvPath), { columns: true })
    .filter((row) => row.source === 'bms' && row.co2__ppm && row.valve_frac__0)
    .map((row) => ({
      wallMs: Date.parse(row.timestamp ?? ''),
      co2Ppm: Number(row.co2__ppm),
      valve: Number(row.valve_frac__0),
    }));

  let observation = firstObservation(NO_KNOWLEDGE);
  const at = (valve: number): AirflowCheck['positions'][number] => {
    const { airflow } = observation.knowledge;
    return {
      valve,
      known: (valve * FULL_M3_PER_HOUR) / VOLUME_M3,
      learned: airflow.leakPerHour + windowPerHour(airflow, valve, 1),
    };
  };
  const sky = new Sky(undefined, zone);
  const errors: number[] = [];
  for (const { wallMs, co2Ppm, valve } of rows) {
    const conditions = {
      nowMs: wallMs,
      wallMs,
      minuteOfDay: zone.minuteOfDay(wallMs),
      use: timetable.useAt(wallMs),
      co2Ppm,
      co2AtMs: wallMs,
      temperatureC: undefined,
      temperatureAtMs: 0,
      humidityPercent: undefined,
      outdoor: {},
      forecast: undefined,
      sky,
      isStarting: false,
      areReadingsDue: true,
      isCo2Flat: false,
      hasFault: false,
      isHeating: false,
      heatedMs: 0,
      hazards: NO_HAZARDS,
      contact: undefined,
      isLocked: false,
      isStopping: false,
      overrideOpening: undefined,
      isQuiet: false,
      alarms: [],
    };
    observation = observe(
      settings,
      conditions,
      { opening: valve, fan: 0, shade: 0, needsEveryPane: false, teachesAir: true, teachesWarmth: false },
      observation,
    );
    const { known, learned } = at(valve);
    if (known > 0 && wallMs - (rows[0]?.wallMs ?? 0) > LEARNING_MS)
      errors.push(Math.abs(learned / known - 1));
  }
  return {
    positions: [0.2, 0.5, 1].map(at),
    meanError: errors.reduce((sum, error) => sum + error) / errors.length,
  };
}
