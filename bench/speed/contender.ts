import type { ChildProcess } from 'node:child_process';
import type { Rig } from './rig.ts';
import { mqttSite } from './sites.ts';

/** A controller that is set up to hear room `rN` on `sensors/rN`. */
export interface Installed {
  /** Where it publishes the first room's decisions, each with the `co2` that it was made on. */
  stateTopic: string;
  start(): ChildProcess;
}

export interface Contender {
  prepare(rig: Rig, name: string, roomCount: number): Installed;
}

export const casement: Contender = {
  prepare(rig, name, roomCount) {
    const site = rig.writeFile(`${name}.json`, JSON.stringify(mqttSite(name, rig.url, roomCount)));
    return { stateTopic: `casement/${name}/rooms/r0/state`, start: () => rig.run(site, name) };
  },
};
