import { getHeapStatistics } from 'node:v8';
import { InputError } from '../common/errors.ts';
import { isSameData } from '../config/same-site.ts';
import type { RoomOptions, Site } from '../config/site.ts';
import { CALENDAR_KEYS, partsOf, sizeOf } from '../config/site-size.ts';

/** What each takes of the heap while it runs, as measured on Node 20 and rounded up. */
const HEAP_KB = {
  service: 14_000,
  room: 18,
  sensor: 23,
  step: 13,
  window: 5,
  outdoorAlarm: 2,
  calendarValue: 0.1,
};
/** V8 counts this in its limit, but keeps nothing there for long. */
const YOUNG_GENERATION_KB = 50_000;
/** The rest is for each cycle's records and messages. */
const USABLE_SHARE = 0.85;

/** Refuses a reload that would end the process. What it replaces is still in memory while the rest is built. */
export function checkMemory(current: Site, next: Site): void {
  const currentRooms = new Map(Object.entries(current.rooms));
  const calendarsKb = calendarsKbOf(current);
  const roomGrowthsKb = Object.entries(next.rooms).map(([name, room]) => {
    const before = currentRooms.get(name);
    if (!before) return roomKbOf(room, next);
    const keepsSensors = isSameData([before.sensors, before.chain], [room.sensors, room.chain]);
    return Math.max(roomKbOf(room, next) - roomKbOf(before, current), keepsSensors ? 0 : sensorsKbOf(room));
  });
  const growthKb = sum(roomGrowthsKb) + Math.max(0, calendarsKbOf(next) - calendarsKb);
  const roomsKb = sum([...currentRooms.values()].map((room) => roomKbOf(room, current)));
  const peakKb = HEAP_KB.service + calendarsKb + roomsKb + growthKb;
  const usableKb = (getHeapStatistics().heap_size_limit / 1000 - YOUNG_GENERATION_KB) * USABLE_SHARE;
  if (growthKb === 0 || peakKb <= usableKb) return;
  throw new InputError(
    `Changing to this site needs about ${Math.ceil(peakKb / 1000)} MB of memory, and the service has ${Math.floor(usableKb / 1000)} MB for it. ` +
      'Change fewer rooms at a time, share them among several gateways, or raise --max-old-space-size in NODE_OPTIONS and restart the service.',
  );
}

/** Every room carries the alarm of an outdoor sensor that fails. */
function roomKbOf(room: RoomOptions, { outdoor }: Site): number {
  const alarmsKb = Object.keys(outdoor?.sensors ?? {}).length * HEAP_KB.outdoorAlarm;
  return HEAP_KB.room + alarmsKb + sensorsKbOf(room) + partsOf(room).windows * HEAP_KB.window;
}

function sensorsKbOf(room: RoomOptions): number {
  const { sensors, steps } = partsOf(room);
  return sensors * HEAP_KB.sensor + steps * HEAP_KB.step;
}

function calendarsKbOf({ rooms }: Site): number {
  const lists = new Set(Object.values(rooms).flatMap((room) => CALENDAR_KEYS.map((key) => room[key])));
  return sizeOf([...lists]).values * HEAP_KB.calendarValue;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
