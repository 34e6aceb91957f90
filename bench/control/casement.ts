import { parseSite } from '../../src/config/read-site.ts';
import type { Site } from '../../src/config/site.ts';
import { openFedGateway } from '../../src/simulation/fed-gateway.ts';
import type { Scores } from '../../src/simulation/scores.ts';
import { MINUTE_MS } from '../../src/time/clock.ts';
import { scheduleOf } from './occupancy.ts';
import { Plant, type Watcher } from './plant.ts';
import type { Brief, Scenario } from './scenario.ts';

const SIMULATED = { driver: 'simulated' };

/** The site file that a user would write: volume, timetable and limits, and defaults for all else. */
function siteFor({ volumeM3, timetable, comfort }: Brief): Site {
  const room = {
    volumeM3,
    schedule: scheduleOf(timetable),
    comfort,
    sensors: { wall: SIMULATED },
    window: SIMULATED,
    heating: SIMULATED,
  };
  // The window is sheltered, so no gale shuts it.
  const safety = { windMetresPerSecond: 40 };
  return parseSite(JSON.stringify({ timezone: 'UTC', safety, rooms: { room } }), 'benchmark');
}

/** The whole gateway, fed as `casement cosim` feeds it. */
export async function runCasement(scenario: Scenario, watch?: Watcher): Promise<Scores> {
  const plant = new Plant(scenario);
  const { gateway, clock, feed, addOutdoorFeed, levelOf } = await openFedGateway(
    siteFor(scenario.brief),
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
