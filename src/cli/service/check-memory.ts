import { getHeapStatistics } from 'node:v8';
import { InputError } from '../../common/errors.ts';
import type { RoomOptions, Site } from '../../config/site.ts';
import { CALENDAR_KEYS, partsOf, sizeOf } from '../../config/site-size.ts';

/** What each takes of the heap while it runs, as measured on Node 20 and rounded up. */
const HEAP_KB = {
  service: 14_000,
  room: 19,
  sensor: 20,
  step: 13,
  window: 5,
  outdoorAlarm: 2,
  calendarValue: 0.1,
};
/** V8 counts this in its limit, but keeps nothing there for long. */
const YOUNG_GENERATION_KB = 50_000;
/** The rest is for each cycle's records and messages. */
const USABLE_SHARE = 0.85;

/** Refuses a reload that would end the process. Rooms that leave are still in memory while new ones are built. */
export function checkMemory(current: Site, next: Site): void {
  const currentKb = new Map(
    Object.entries(current.rooms).map(([name, room]) => [name, heapKbOf(room, current)]),
  );
  const calendarsKb = calendarsKbOf(current);
  const growthKb =
    Math.max(0, calendarsKbOf(next) - calendarsKb) +
    sum(
      Object.entries(next.rooms).map(([name, room]) =>
        Math.max(0, heapKbOf(room, next) - (currentKb.get(name) ?? 0)),
      ),
    );
  const peakKb = HEAP_KB.service + calendarsKb + sum([...currentKb.values()]) + growthKb;
  const usableKb = (getHeapStatistics().heap_size_limit / 1000 - YOUNG_GENERATION_KB) * USABLE_SHARE;
  if (growthKb === 0 || peakKb <= usableKb) return;
  throw new InputError(
    `Changing to this site needs about ${Math.ceil(peakKb / 1000)} MB of memory, and the service has ${Math.floor(usableKb / 1000)} MB for it. ` +
      'Share the rooms among several gateways, or raise --max-old-space-size in NODE_OPTIONS and restart the service.',
  );
}

/** Every room carries the alarm of an outdoor sensor that fails. */
function heapKbOf(room: RoomOptions, { outdoor }: Site): number {
  const { sensors, steps, windows } = partsOf(room);
  const alarmsKb = Object.keys(outdoor?.sensors ?? {}).length * HEAP_KB.outdoorAlarm;
  return HEAP_KB.room + alarmsKb + sensors * HEAP_KB.sensor + steps * HEAP_KB.step + windows * HEAP_KB.window;
}

function calendarsKbOf({ rooms }: Site): number {
  const lists = new Set(Object.values(rooms).flatMap((room) => CALENDAR_KEYS.map((key) => room[key])));
  return sizeOf([...lists]).values * HEAP_KB.calendarValue;
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
