import { isSameData } from '../same-site.ts';
import type { Site } from '../site.ts';
import {
  type AlertSettings,
  type CalendarSettings,
  type DatedKind,
  type Entry,
  LOGIN_KEYS,
  ownValue,
  type Shared,
  settingsOf,
  type WrittenLimits,
} from './settings.ts';

interface Changed<Kind, Value> {
  kind: Kind;
  rooms?: string[];
  name?: string;
  before: Value;
  after: Value;
  /** An address, a file or a login has changed, which the values do not show. */
  isRelinked?: boolean;
}

/** Of a list of dates, `before` has only what has gone, and `after` what is new. */
export type Difference =
  | Changed<'label', string>
  | Changed<'schedule', Entry[] | null>
  | Changed<'comfort', WrittenLimits>
  | Changed<DatedKind, Entry[]>
  | Changed<'calendars', CalendarSettings | undefined>
  | Changed<'alerts', AlertSettings | undefined>;

/** Says what differs for the rooms, wherever in the file it was written. The two sites have the same rooms. */
export function differencesOf(siteBefore: Site, siteAfter: Site): Difference[] {
  const [before, after] = [settingsOf(siteBefore), settingsOf(siteAfter)];
  const ofRooms = (['label', 'schedule', 'comfort', 'holidays', 'exceptions'] as const).flatMap((kind) =>
    pairsOf<unknown>(before[kind], after[kind]).map((pair) => ({ kind, ...pair })),
  );
  const ofSite = (['bookings', 'terms'] as const).map((kind) => ({
    kind,
    before: before[kind],
    after: after[kind],
  }));
  const named = (['calendars', 'alerts'] as const).flatMap((kind) =>
    Object.keys({ ...before[kind], ...after[kind] }).map((name) => {
      const [was, is] = [siteBefore, siteAfter].map((site) => linkOf(ownValue(site[kind], name)));
      const isRelinked = Boolean(was && is && !isSameData(was, is));
      return {
        kind,
        name,
        before: ownValue(before[kind], name),
        after: ownValue(after[kind], name),
        isRelinked,
      };
    }),
  );
  return ([...ofRooms, ...ofSite, ...named] as Difference[])
    .map(narrowed)
    .filter(({ before, after, isRelinked }) => isRelinked || !isSameData(before, after));
}

function linkOf(options: unknown): unknown[] | undefined {
  return options ? ['url', 'file', ...LOGIN_KEYS].map((key) => ownValue(options, key)) : undefined;
}

function pairsOf<Value>(
  before: Shared<Value>[],
  after: Shared<Value>[],
): { rooms: string[]; before: Value; after: Value | undefined }[] {
  const later = new Map(after.flatMap((group) => group.rooms.map((room) => [room, group])));
  return before.flatMap(({ rooms, value }) =>
    [...new Set(rooms.map((room) => later.get(room)))].map((group) => ({
      rooms: rooms.filter((room) => later.get(room) === group),
      before: value,
      after: group?.value,
    })),
  );
}

function narrowed(difference: Difference): Difference {
  if (!['holidays', 'exceptions', 'bookings', 'terms'].includes(difference.kind)) return difference;
  const dated = difference as Changed<DatedKind, Entry[]>;
  const without = (entries: Entry[], others: Entry[]): Entry[] => {
    const known = new Set(others.map((entry) => JSON.stringify(entry)));
    return entries.filter((entry) => !known.has(JSON.stringify(entry)));
  };
  return { ...dated, before: without(dated.before, dated.after), after: without(dated.after, dated.before) };
}
