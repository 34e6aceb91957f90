import type { Calendar } from '../control/calendar-options.ts';
import type { RoomPlan } from './room-plan.ts';

/** Plans as they are saved. JSON would write out a list that rooms share once for each, so they hold its index. */
export interface PackedPlans {
  lists: unknown[];
  plans: (Omit<RoomPlan, 'calendar'> & { calendar: Record<string, number> })[];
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
