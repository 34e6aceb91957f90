import { availableParallelism } from 'node:os';
import { withFleet } from '../../src/fleet/connect.ts';
import { Rig } from '../speed/rig.ts';
import { archiveHasEachOnce } from './archive.ts';
import { type Check, roundIsQuick, survivorsCountOnce } from './checks.ts';
import { ROOMS_EACH, SimulatedFleet } from './simulated-fleet.ts';

/** In order. After the second, only the survivors run. */
const CHECKS: Check[] = [roundIsQuick, survivorsCountOnce, archiveHasEachOnce];

const rig = await Rig.start();
const fleet = new SimulatedFleet(rig.url);
console.log(
  `Node ${process.version}, ${process.arch}, ${availableParallelism()} cores. ${fleet.names.length} gateways of ${ROOMS_EACH} simulated rooms share ${fleet.processes.length} processes, each gateway with its own connection to Mosquitto.`,
);
try {
  await fleet.ready();
  await withFleet({ url: rig.url }, async (client) => {
    for (const check of CHECKS) {
      const { hasPassed, finding } = await check({ rig, fleet, client });
      console.log(`${hasPassed ? 'Passed' : 'FAILED'}: ${finding}`);
      if (!hasPassed) process.exitCode = 1;
    }
  });
} finally {
  fleet.close();
  await rig.close();
}
