import { fieldsOf } from './problem.ts';
import { type RoomOptions, windowsOf } from './site.ts';
import { MAX_VALUES } from './syntax.ts';

/** Rooms share these lists with their template, so each costs the same for one room as for all. */
export const CALENDAR_KEYS = ['schedule', 'quiet', 'holidays', 'exceptions'] as const;

/** These limits hold for all rooms together, with their templates written out. */
const LIMITS = {
  values: { max: MAX_VALUES, unit: 'values' },
  characters: { max: 4_000_000, unit: 'characters of keys and text' },
  parts: { max: 12_000, unit: 'sensors, windows and chain steps' },
};

interface Size {
  values: number;
  characters: number;
}

export function sizeOf(json: unknown, size: Size = { values: 0, characters: 0 }): Size {
  size.values += 1;
  if (typeof json === 'string') size.characters += json.length;
  else if (Array.isArray(json)) for (const item of json) sizeOf(item, size);
  else {
    const fields = fieldsOf(json);
    for (const key in fields) {
      size.characters += key.length;
      sizeOf(fields[key], size);
    }
  }
  return size;
}

/** Adds up what a site's rooms would cost to read and to run, which the length of its file does not tell. */
export class SiteSize {
  private readonly total = { values: 0, characters: 0, parts: 0 };

  /** Takes a room as written, its template too, and as read. Says which limit the site has then passed, if any. */
  addRoom(written: unknown[], room: RoomOptions | undefined): string | undefined {
    const { total } = this;
    for (const [key, value] of written.flatMap((part) => Object.entries(fieldsOf(part)))) {
      if (!(Array.isArray(value) && CALENDAR_KEYS.some((shared) => shared === key))) sizeOf(value, total);
    }
    for (const count of room ? Object.values(partsOf(room)) : []) total.parts += count;
    const [, passed] =
      Object.entries(LIMITS).find(([measure, { max }]) => total[measure as keyof typeof LIMITS] > max) ?? [];
    return (
      passed &&
      `takes the site past ${passed.max.toLocaleString('en')} ${passed.unit}, where a template counts for each of its rooms. Shorten it, or share the rooms among several gateways`
    );
  }
}

/** What a room runs. A step of its chain counts once for each sensor that it applies to. */
export function partsOf(room: RoomOptions): { sensors: number; steps: number; windows: number } {
  const sensors = Object.keys(room.sensors).length;
  const steps = (room.chain ?? []).reduce((sum, { sensor }) => sum + (sensor ? 1 : sensors), 0);
  return { sensors, steps, windows: windowsOf(room).length };
}
