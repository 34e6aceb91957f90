import type { Site } from '../config/site.ts';
import { NO_OCCURRENCES, type Occurrences } from '../control/calendar-options.ts';
import type { Knowledge } from '../control/learning/knowledge.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { type Cause, CauseFinder } from '../reports/causes.ts';
import { plansOf } from '../reports/room-plan.ts';
import type { RoomState } from '../room/room-state.ts';
import { knowledgeKey } from '../room/saved-knowledge.ts';
import { type Clock, DAY_MS, every, HOUR_MS, SECOND_MS } from '../time/clock.ts';
import { VirtualClock } from '../time/virtual-clock.ts';
import { Building } from './building.ts';
import { Random } from './random.ts';
import type { RoomScores } from './scores.ts';
import { openVirtualGateway } from './virtual-gateway.ts';
import type { WeatherYear } from './weather.ts';

const FORECAST_EVERY_MS = 6 * HOUR_MS;
const FORECAST_HOURS = 48;

export interface Simulation {
  site: Site;
  weather: WeatherYear;
  startWallMs: number;
  days: number;
  /** These rooms are modelled on what they have learned, and start out knowing it. */
  knowledge?: ReadonlyMap<string, Knowledge>;
  /** The events of the site's calendars, which both the rooms and their people follow. */
  occurrences?: Occurrences;
  onProgress?(daysDone: number): void;
}

/** Runs a site in closed loop against the built-in building, and scores each room. */
export async function simulate({
  site,
  weather,
  startWallMs,
  days,
  knowledge = new Map(),
  occurrences = NO_OCCURRENCES,
  onProgress,
}: Simulation): Promise<Map<string, RoomScores>> {
  const clock = new VirtualClock(startWallMs);
  const building = new Building(site, weather, clock, knowledge);
  const saved = [...knowledge].map(([room, known]): [string, unknown] => [knowledgeKey(room), known]);
  const gateway = await openVirtualGateway(withoutMedians(site), clock, building, saved);
  building.follow(occurrences);
  gateway.building.calendars.occurrences = occurrences;
  followRooms(gateway, building);
  if (site.forecast) supplyForecasts(gateway, building, clock);
  gateway.start();
  for (let day = 0; day < days; day += 1) {
    await clock.advance(Math.min(1, days - day) * DAY_MS);
    onProgress?.(Math.min(days, day + 1));
  }
  for (const room of building.rooms.values()) room.catchUp();
  await gateway.close();
  return new Map([...building.rooms].map(([name, room]) => [name, room.scores]));
}

/** Tells each modelled room what has been decided, the limits that apply, and what holds its air back. */
function followRooms(gateway: Gateway, building: Building): void {
  const periodMs = gateway.site.cycleSeconds * SECOND_MS;
  const followed = new Map(
    plansOf(gateway.site).map((plan) => [
      plan.room,
      {
        room: gateway.room(plan.room),
        model: building.room(plan.room),
        causes: new CauseFinder(plan, { limitPpm: plan.co2LimitPpm, periodMs }),
      },
    ]),
  );
  gateway.onState((name, state) => {
    const each = followed.get(name);
    if (!each) return;
    const { room, model, causes } = each;
    model.follow(state.window ?? 0, state.shade ?? 0);
    model.scoreBy(room.comfort);
    model.cause = causeOf(state, causes, model.co2Ppm, room.comfort.co2Ppm);
  });
}

/** It goes by the true CO2, and not by what the sensor made of it. */
function causeOf(state: RoomState, causes: CauseFinder, co2Ppm: number, limitPpm: number): Cause | undefined {
  if (causes.skips(state.wallMs, co2Ppm, limitPpm) || 'text' in state.reason) return undefined;
  const reason = { cause: state.reason.cause?.[0], heating: state.reason.heating?.[0] };
  return causes.causeAt({ ...state, co2: co2Ppm, reason }, limitPpm, limitPpm);
}

/** Stands in for the site's provider. Its errors grow with the hours ahead, and it has its weather early or late. */
function supplyForecasts(gateway: Gateway, building: Building, clock: Clock): void {
  const random = new Random(1);
  const supply = (): void => {
    const [errorK, lateMs] = [random.normal(), random.normal() * HOUR_MS];
    const firstMs = Math.floor(clock.wallMs() / HOUR_MS) * HOUR_MS;
    const hours = Array.from({ length: FORECAST_HOURS }, (_, hour) => {
      const wallMs = firstMs + hour * HOUR_MS;
      const [truth, shifted] = [building.weatherAt(wallMs), building.weatherAt(wallMs + lateMs)];
      return {
        wallMs,
        temperature: truth.temperatureC + errorK * (1 + hour / FORECAST_HOURS),
        sun: building.weatherAt(wallMs + HOUR_MS / 2).sunWattsPerM2 * random.between(0.7, 1.3),
        wind: shifted.windMetresPerSecond,
        windDirection: shifted.windFromDegrees,
        rain: Number(shifted.isRaining),
      };
    });
    gateway.building.forecast.set(hours);
  };
  supply();
  every(clock, FORECAST_EVERY_MS, supply);
}

/** The building's chips are polled slowly, so a median would add minutes of lag where the real one adds seconds. */
function withoutMedians(site: Site): Site {
  const copy = structuredClone(site);
  for (const room of Object.values(copy.rooms)) {
    for (const sensor of Object.values(room.sensors)) sensor.medianOf = 1;
  }
  return copy;
}
