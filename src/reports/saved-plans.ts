import { appendTo } from '../common/collections.ts';
import type { Calendar } from '../control/calendar-options.ts';
import type { SavedSite } from '../history/query-source.ts';
import type { PastPlan, RoomPlan } from './room-plan.ts';

/** Plans as they are saved. JSON would write out a list that rooms share once for each, so they hold its index. */
export interface PackedPlans {
  lists: unknown[];
  plans: (Omit<RoomPlan, 'calendar'> & { calendar: Record<string, number> })[];
}

/** A database may still hold `plans` written out in full. */
export type ReportedSite = SavedSite & { plans?: RoomPlan[]; packedPlans?: PackedPlans };

/** The plans that some rooms had until one change of the site file. */
export interface EndedPlans extends PackedPlans {
  untilWallMs: number;
  timezone: string | undefined;
}

export function packPlans(plans: RoomPlan[]): PackedPlans {
  const indexes = new Map<unknown, number>();
  const indexOf = (list: unknown): number => {
    if (!indexes.has(list)) indexes.set(list, indexes.size);
    return indexes.get(list) as number;
  };
  const packed = plans.map((plan) => ({ ...plan, calendar: mapLists(plan.calendar, indexOf) }));
  return { lists: [...indexes.keys()], plans: packed };
}

export function unpackPlans({ lists, plans }: PackedPlans): RoomPlan[] {
  return plans.map((plan) => ({
    ...plan,
    calendar: mapLists(plan.calendar, (index) => lists[index as number]) as Calendar,
  }));
}

function mapLists<Mapped>(calendar: object, map: (list: unknown) => Mapped): Record<string, Mapped> {
  const given = Object.entries(calendar).filter(([, list]) => list !== undefined);
  return Object.fromEntries(given.map(([key, list]) => [key, map(list)]));
}

export function plansIn({ plans = [], packedPlans }: ReportedSite): RoomPlan[] {
  return packedPlans ? unpackPlans(packedPlans) : plans;
}

/**
 * Gives each plan those that its room had before, from the cells under `PAST_PLANS_PREFIX`. A room that has left the
 * site follows, with its last plan. With `room`, no other is unpacked.
 */
export function withPastPlans(plans: RoomPlan[], cells: [string, unknown][], room?: string): RoomPlan[] {
  const byRoom = new Map<string, PastPlan[]>();
  const renames = new Map(
    plans.flatMap((plan) => (plan.renamedFrom ?? []).map((former) => [former, plan.room])),
  );
  const keyNow = (plan: { room: string }): string => renames.get(plan.room) ?? plan.room;
  for (const { untilWallMs, timezone, lists, plans: packed } of inOrder(cells)) {
    const wanted = packed.filter((plan) => room === undefined || keyNow(plan) === room);
    for (const plan of unpackPlans({ lists, plans: wanted }))
      appendTo(byRoom, keyNow(plan), { ...plan, room: keyNow(plan), untilWallMs, timezone });
  }
  const present = plans.map((plan) => ({ ...plan, earlier: byRoom.get(plan.room) }));
  for (const plan of plans) byRoom.delete(plan.room);
  const departed = [...byRoom.values()].map((earlier) => ({
    ...(earlier.at(-1) as PastPlan),
    earlier,
    hasLeft: true,
  }));
  return [...present, ...departed];
}

export function inOrder(cells: [string, unknown][]): EndedPlans[] {
  return cells.map(([, value]) => value as EndedPlans).sort((a, b) => a.untilWallMs - b.untilWallMs);
}
