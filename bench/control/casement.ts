import { parseSite } from '../../src/config/read-site.ts';
import type { Site } from '../../src/config/site.ts';
import { openFedGateway } from '../../src/simulation/fed-gateway.ts';
import type { Scores } from '../../src/simulation/scores.ts';
import { MINUTE_MS } from '../../src/time/clock.ts';
import { Plant, type Watcher } from './plant.ts';
import type { Brief, Scenario } from './scenario.ts';

const SIMULATED = { driver: 'simulated' };
const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'];

/** The site file that a user would write: volume, timetable and limits, and defaults for all else. */
function siteFor({ volumeM3, timetable, comfort, isExposed }: Brief, rainGap: number | undefined): Site {
  const time = (minute: number): string =>
    `${Math.floor(minute / 60) % 24}:${String(minute % 60).padStart(2, '0')}`;
  const schedule = [
    {
      days: DAYS.slice(0, timetable.weekdaysOnly ? 5 : 7),
      from: time(timetable.fromMinute),
      to: time(timetable.toMinute),
    },
  ];
  const room = {
    volumeM3,
    schedule,
    comfort,
    sensors: { wall: SIMULATED },
    window: { ...SIMULATED, rainGap },
    heating: SIMULATED,
  };
  const safety = isExposed ? {} : { windMetresPerSecond: 40 };
  return parseSite(JSON.stringify({ timezone: 'UTC', safety, rooms: { room } }), 'benchmark');
}

/** The whole gateway, fed as `casement cosim` feeds it. */
export async function runCasement(
  scenario: Scenario,
  rainGap: number | undefined,
  watch?: Watcher,
): Promise<Scores> {
  const plant = new Plant(scenario);
  const { gateway, clock, feed, addOutdoorFeed, levelOf } = await openFedGateway(
    siteFor(scenario.brief, rainGap),
    scenario.brief.startWallMs,
  );
  gateway.start();
  if (scenario.sensors.hasOutdoor) await addOutdoorFeed();
  while (!plant.isOver) {
    const { co2, temperature, outdoor } = plant.read();
    if (outdoor) feed(undefined, outdoor);
    if (co2 !== undefined) feed('room', { co2, temperature });
    await clock.advance(0);
    const outputs = { window: gateway.stateOf('room')?.window ?? 0, heating: levelOf('room', 'heat') };
    watch?.(plant, outputs);
    plant.step(outputs);
    clock.stall(MINUTE_MS);
  }
  await gateway.close();
  return plant.scores;
}
