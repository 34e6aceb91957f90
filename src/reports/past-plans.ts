import type { Site } from '../config/site.ts';
import type { Calendar, Hours } from '../control/calendar-options.ts';
import { PAST_PLANS_PREFIX, SITE_KEY } from '../history/query-source.ts';
import type { Store } from '../store/store.ts';
import { DAY_MS, SECOND_MS } from '../time/clock.ts';
import { systemZone } from '../time/system-zone.ts';
import { Zone } from '../time/zone.ts';
import { plansOf, type RoomPlan } from './room-plan.ts';
import { type EndedPlans, inOrder, packPlans, plansIn, type ReportedSite } from './saved-plans.ts';

/** This is a change a day for five years. Days before the oldest that is kept are judged by it. */
const MAX_CHANGES_KEPT = 2000;

export function savedSiteOf(site: Site): ReportedSite {
  const { timezone = systemZone(), language, cycleSeconds, rooms } = site;
  return {
    timezone,
    language,
    cycleMs: cycleSeconds * SECOND_MS,
    rooms: Object.keys(rooms),
    packedPlans: packPlans(plansOf(site)),
  };
}

/** Saves the site that now runs, and keeps whatever of the one before would otherwise be lost to reports. */
export function saveSite(store: Store, site: ReportedSite, wallMs: number): void {
  const cell = store.cell<ReportedSite>(SITE_KEY);
  const before = cell.get();
  if (before) keepEndedPlans(store, before, site, wallMs);
  else {
    store.onLateLoad(({ state }) => {
      const saved = new Map(state).get(SITE_KEY) as ReportedSite | undefined;
      if (saved) keepEndedPlans(store, saved, site, wallMs);
    });
  }
  cell.set(site);
}

/** Only a room whose past would be judged differently is kept, so entering next term's holidays costs nothing. */
function keepEndedPlans(store: Store, before: ReportedSite, next: ReportedSite, untilWallMs: number): void {
  const cell = store.cell<EndedPlans>(`${PAST_PLANS_PREFIX}${untilWallMs}`);
  if (cell.get() || JSON.stringify(before) === JSON.stringify(next)) return;
  const keys = store.keys(PAST_PLANS_PREFIX);
  const changes = inOrder(keys.map((key) => [key, store.cell(key).get()]));
  const sinceWallMs = new Map(
    changes.flatMap((change) => change.plans.map(({ room }) => [room, change.untilWallMs])),
  );
  const { timezone } = before;
  const trimmer = new Trimmer(new Zone(timezone), untilWallMs);
  const successors = new Map(plansIn(next).map((plan) => [plan.room, plan]));
  const ended = plansIn(before).flatMap((saved) => {
    const successor = successors.get(saved.room);
    const since = sinceWallMs.get(saved.room);
    // Earlier releases saved no temperatures, and the first that are known are the best guess.
    const plan = trimmer.trim({ ...saved, comfort: saved.comfort ?? successor?.comfort }, since);
    const isSame = successor && trimmer.areSame(plan, trimmer.trim(successor, since));
    return isSame && timezone === next.timezone ? [] : [plan];
  });
  if (ended.length === 0) return;
  cell.set({ untilWallMs, timezone, ...packPlans(ended) });
  for (const old of changes.slice(0, 1 - MAX_CHANGES_KEPT))
    store.cell(`${PAST_PLANS_PREFIX}${old.untilWallMs}`).delete();
}

/** Cuts plans down to the days on which they held. A list that rooms share is cut, and compared, only once. */
class Trimmer {
  private readonly trimmed = new Map<number, Map<object, object[] | undefined>>();
  private readonly texts = new Map<unknown, string>();

  constructor(
    private readonly zone: Zone,
    private readonly untilWallMs: number,
  ) {}

  trim(plan: RoomPlan, sinceWallMs = 0): RoomPlan {
    const dayOf = (wallMs: number): number => Math.floor(this.zone.localMs(wallMs) / DAY_MS);
    // Hours that begin on one evening may run into the next day.
    const [firstDay, lastDay] = [dayOf(sinceWallMs) - 1, dayOf(this.untilWallMs)];
    const known = this.trimmed.get(firstDay) ?? new Map<object, object[] | undefined>();
    this.trimmed.set(firstDay, known);
    const cut = <Entry extends object>(list: Entry[] | undefined, keep: (entry: Entry) => Entry[]) => {
      if (!list) return undefined;
      if (!known.has(list)) known.set(list, list.flatMap(keep));
      return known.get(list)?.length ? (known.get(list) as Entry[]) : undefined;
    };
    const span = <Span extends { from: number; to: number }>(each: Span): Span[] =>
      each.to < firstDay || each.from > lastDay
        ? []
        : [{ ...each, from: Math.max(each.from, firstDay), to: Math.min(each.to, lastDay) }];
    const dated = ({ label, ...hours }: Hours): Hours[] =>
      hours.date !== undefined && firstDay <= hours.date && hours.date <= lastDay ? [hours] : [];
    const { schedule, terms, holidays, exceptions, links } = plan.calendar;
    const bookings = cut(plan.calendar.bookings, dated);
    const calendar = {
      schedule,
      terms: cut(terms, span),
      holidays: cut(holidays, span),
      exceptions: cut(exceptions, dated),
      bookings,
      room: bookings && plan.room,
      links: links?.length ? links : undefined,
    } satisfies Record<keyof Calendar, unknown>;
    return { ...plan, calendar };
  }

  areSame(a: RoomPlan, b: RoomPlan): boolean {
    const partsOf = ({ calendar, co2LimitPpm, widestOpening, comfort }: RoomPlan): string[] =>
      [co2LimitPpm, widestOpening, comfort, ...Object.values(calendar)].map((part) => this.textOf(part));
    const others = partsOf(b);
    return partsOf(a).every((text, index) => text === others[index]);
  }

  private textOf(part: unknown): string {
    if (!this.texts.has(part)) this.texts.set(part, JSON.stringify(part ?? null));
    return this.texts.get(part) as string;
  }
}
