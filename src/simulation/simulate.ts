import type { Site } from '../config/site.ts';
import type { Knowledge } from '../control/learning/knowledge.ts';
import { knowledgeKey } from '../room/saved-knowledge.ts';
import { DAY_MS } from '../time/clock.ts';
import { VirtualClock } from '../time/virtual-clock.ts';
import { Building } from './building.ts';
import type { Scores } from './scores.ts';
import { onWindowMove, openVirtualGateway } from './virtual-gateway.ts';
import type { WeatherYear } from './weather.ts';

export interface Simulation {
  site: Site;
  weather: WeatherYear;
  startWallMs: number;
  days: number;
  /** These rooms are modelled on what they have learned, and start out knowing it. */
  knowledge?: ReadonlyMap<string, Knowledge>;
  onProgress?(daysDone: number): void;
}

/** Runs a site in closed loop against the built-in building, and scores each room. */
export async function simulate({
  site,
  weather,
  startWallMs,
  days,
  knowledge = new Map(),
  onProgress,
}: Simulation): Promise<Map<string, Scores>> {
  const clock = new VirtualClock(startWallMs);
  const building = new Building(site, weather, clock, knowledge);
  const saved = [...knowledge].map(([room, known]): [string, unknown] => [knowledgeKey(room), known]);
  const gateway = await openVirtualGateway(withoutMedians(site), clock, building, saved);
  onWindowMove(gateway, (room, { window }) => {
    building.room(room).followAdvice(window ?? 0);
    building.room(room).scores.windowMoves += 1;
  });
  gateway.start();
  for (let day = 0; day < days; day += 1) {
    await clock.advance(Math.min(1, days - day) * DAY_MS);
    onProgress?.(Math.min(days, day + 1));
  }
  for (const room of building.rooms.values()) room.catchUp();
  await gateway.close();
  return new Map([...building.rooms].map(([name, room]) => [name, room.scores]));
}

/** The building's chips are polled slowly, so a median would add minutes of lag where the real one adds seconds. */
function withoutMedians(site: Site): Site {
  const copy = structuredClone(site);
  for (const room of Object.values(copy.rooms)) {
    for (const sensor of Object.values(room.sensors)) sensor.medianOf = 1;
  }
  return copy;
}
