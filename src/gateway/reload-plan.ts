import { isDeepStrictEqual } from 'node:util';
import { appendTo } from '../common/collections.ts';
import { type RoomOptions, type Site, windLimitsOf } from '../config/site.ts';
import type { PlantModules } from '../plant/plant.ts';
import type { Chains } from '../room/chain.ts';
import type { RoomChange } from '../room/components.ts';
import { sensorNeedsOf } from '../room/sensor-group.ts';

/** A site file, with the code that it calls for. */
export interface Deployment {
  site: Site;
  chains: Chains;
  plantModules: PlantModules;
}

/** New rooms that take the place of rooms that are removed. Each side usually has one room. */
export interface Rename {
  from: string[];
  to: [name: string, options: RoomOptions][];
}

/** What a reload will do. Any room of `next` that is not running is built afresh. */
export interface ReloadPlan {
  next: Deployment;
  rebuildsOutdoor: boolean;
  /** What becomes of each running room. */
  rooms: Map<string, RoomChange | 'removed'>;
  renames: Rename[];
}

/** It only compares the two, and touches neither a device nor the store. */
export function planReload(running: Deployment, next: Deployment): ReloadPlan {
  // Each sensor's hazards take their hold times from the safety settings.
  const isSafetyNew = !isDeepStrictEqual(running.site.safety, next.site.safety);
  const rooms: ReloadPlan['rooms'] = new Map();
  for (const [name, before] of Object.entries(running.site.rooms)) {
    const options = roomIn(next.site, name);
    if (!options) {
      rooms.set(name, 'removed');
      continue;
    }
    const rebuildsSensors =
      isSafetyNew ||
      running.chains.get(name)?.version !== next.chains.get(name)?.version ||
      !isDeepStrictEqual(sensorNeedsOf(before), sensorNeedsOf(options));
    rooms.set(name, { options, rebuildsSensors });
  }
  return {
    next,
    rebuildsOutdoor:
      isSafetyNew || !isDeepStrictEqual(outdoorNeedsOf(running.site), outdoorNeedsOf(next.site)),
    rooms,
    renames: renamesBetween(running.site, next.site),
  };
}

export function roomIn({ rooms }: Site, name: string): RoomOptions | undefined {
  return Object.hasOwn(rooms, name) ? rooms[name] : undefined;
}

function outdoorNeedsOf({ outdoor, rooms }: Site): unknown {
  return [outdoor, windLimitsOf(Object.values(rooms))];
}

/** A room that says what it was renamed from is believed. Others are known by their sensors. */
export function renamesBetween(running: Site, next: Site): Rename[] {
  const stated = Object.entries(next.rooms).flatMap(([name, options]): Rename[] => {
    const from = options.renamedFrom?.filter((former) => roomIn(running, former)) ?? [];
    return from.length > 0 && !roomIn(running, name) ? [{ from, to: [[name, options]] }] : [];
  });
  // A lock still follows the sensors. The stated renames come last, so that their learning is the one that stays.
  return [...renamesBySensors(running, next), ...stated];
}

function renamesBySensors(running: Site, next: Site): Rename[] {
  const added = roomsBySensors(next, running);
  return [...roomsBySensors(running, next)].flatMap(([sensors, removed]) => {
    const to = added.get(sensors);
    return to ? { from: removed.map(([name]) => name), to } : [];
  });
}

/** Groups the rooms of `site` that `other` lacks. */
function roomsBySensors(site: Site, other: Site): Map<string, [string, RoomOptions][]> {
  const groups = new Map<string, [string, RoomOptions][]>();
  for (const [name, options] of Object.entries(site.rooms))
    if (!roomIn(other, name)) appendTo(groups, JSON.stringify(options.sensors), [name, options]);
  return groups;
}
