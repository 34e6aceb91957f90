import { parseSite } from '../../../src/config/read-site.ts';
import { Cosim } from '../../../src/simulation/cosim.ts';
import { isoTime, MINUTE_MS } from '../../../src/time/clock.ts';
import { scheduleOf } from '../occupancy.ts';
import type { School } from './building.ts';
import { type RoomOutputs, type SchoolOutputs, SchoolPlant, type SchoolWatcher } from './plant.ts';
import type { SchoolScores } from './scores.ts';
import { FORECAST_EVERY_MINUTES } from './weather.ts';

const SIMULATED = { driver: 'simulated' };

/** The part of `cosim`'s answer that the building obeys. */
interface Answer {
  rooms: Record<string, Omit<RoomOutputs, 'shade'> & { shade?: number; reason: string }>;
  airUnits?: Record<string, SchoolOutputs['unit']>;
}

/** The site file holds what an installer can see, and leaves all else to the defaults. */
export function siteFileOf({ place, unit, rooms }: School): object {
  const briefs = rooms.map(({ brief }) => brief);
  const entries = briefs.map(
    ({ name, volumeM3, timetable, comfort, windowKind, facingDegrees, hasShade, nightCooling }) => [
      name,
      {
        volumeM3,
        schedule: scheduleOf(timetable),
        comfort,
        sensors: { wall: SIMULATED },
        window: { ...SIMULATED, kind: windowKind, facing: facingDegrees, nightCooling },
        shade: hasShade ? { ...SIMULATED, facing: facingDegrees } : undefined,
        heating: SIMULATED,
      },
    ],
  );
  const served = briefs.filter(({ hasUnit }) => hasUnit).map(({ name }) => name);
  return {
    // A weather year has no summer time. These zones' names have the opposite sign to their offset.
    timezone: `Etc/GMT${place.utcOffsetHours > 0 ? '-' : '+'}${Math.abs(place.utcOffsetHours)}`,
    location: { latitude: place.latitude, longitude: place.longitude },
    outdoor: { sensors: { roof: SIMULATED } },
    airUnits: { unit: { ...SIMULATED, rooms: served, ...unit.rated, bypass: SIMULATED } },
    rooms: Object.fromEntries(entries),
  };
}

/** The whole gateway, given nothing but a site file and `cosim`'s lines. */
export async function runSchoolCasement(school: School, watch?: SchoolWatcher): Promise<SchoolScores[]> {
  const plant = new SchoolPlant(school);
  // A key that is not read, or a command that is refused, would spoil the scores unseen.
  const cosim = new Cosim(parseSite(JSON.stringify(siteFileOf(school)), 'benchmark'), (warning) => {
    throw new Error(`Seed ${school.seed}: ${warning}`);
  });
  while (!plant.isOver) {
    const answer: Answer = await cosim.step(lineOf(plant));
    const rooms = school.rooms.map(({ brief }) => answer.rooms[brief.name] as Answer['rooms'][string]);
    const outputs = {
      rooms: rooms.map(({ window, heating, shade = 0 }) => ({ window, heating, shade })),
      unit: answer.airUnits?.unit ?? { speed: 0, bypass: false },
    };
    watch?.(
      plant,
      outputs,
      rooms.map(({ reason }) => reason),
    );
    plant.step(outputs);
  }
  return plant.scores;
}

function lineOf(plant: SchoolPlant): object {
  const { minute, school } = plant;
  const rooms: Record<string, object> = {};
  for (const { room, sensor, isComplaining } of plant.rooms) {
    rooms[room.brief.name] = {
      co2: sensor.co2At(minute),
      temperature: sensor.temperatureAt(minute),
      set: isComplaining ? { window: 0, minutes: room.draught.shutMinutes } : undefined,
    };
  }
  return {
    time: isoTime(school.startWallMs + minute * MINUTE_MS),
    outdoor: plant.readOutdoor(),
    forecast:
      minute % FORECAST_EVERY_MINUTES === 0 ? school.forecasts[minute / FORECAST_EVERY_MINUTES] : undefined,
    rooms,
  };
}
