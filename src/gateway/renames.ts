import { safetyLog } from '../common/log.ts';
import type { Site } from '../config/site.ts';
import type { RoomContext } from '../room/context.ts';
import type { Room } from '../room/room.ts';
import { knowledgeKey } from '../room/saved-knowledge.ts';
import { addTo } from '../store/signals.ts';

/**
 * A new room with the very sensors of one that has left is that room renamed, so it takes its service lock and
 * what it has learned. Call this once the rooms that leave have stopped, and before the new ones are built.
 */
export function handOverToRenamed(
  site: Site,
  previous: Site,
  running: ReadonlyMap<string, Room>,
  { locks, log, store }: RoomContext,
): void {
  const gone = new Map<string, string[]>();
  for (const [name, { sensors }] of Object.entries(previous.rooms))
    if (!Object.hasOwn(site.rooms, name)) addTo(gone, JSON.stringify(sensors), name);
  if (gone.size === 0) return;
  const lockedNames = new Map<string, string | undefined>();
  for (const [sensors, names] of gone)
    lockedNames.set(
      sensors,
      names.find((name) => running.get(name)?.overrides.state.isLocked),
    );

  for (const [heir, options] of Object.entries(site.rooms)) {
    if (running.has(heir)) continue;
    const sensors = JSON.stringify(options.sensors);
    const locked = lockedNames.get(sensors);
    // A lock follows its motors by itself, but the room may have had none, or have been rewired.
    if (locked !== undefined && locks.holderOf(heir, options) === undefined) {
      locks.hold(heir, options);
      safetyLog(log).warn(`Room ${heir} is locked for service, as its sensors were in room ${locked}.`);
    }
    // Among several rooms with such sensors, nothing tells whose knowledge fits.
    const names = gone.get(sensors);
    const knowledge = names?.length === 1 && store.cell(knowledgeKey(names[0] as string)).get();
    if (knowledge) store.cell(knowledgeKey(heir)).set(knowledge);
  }
}
