import type { Site } from '../config/site.ts';
import { CALENDAR_PREFIX, PAST_PLANS_PREFIX, type QuerySource } from '../history/query-source.ts';
import { calendarNamesOf } from '../reports/plan-history.ts';
import { planOf, plansOf, type RoomPlan } from '../reports/room-plan.ts';
import { withPastPlans } from '../reports/saved-plans.ts';

/** Rooms' plans, past and present, as they are sent to a reader thread. */
export interface HeldPlans {
  plans: RoomPlan[];
  /** These are the saved cells of their calendars, which that thread unpacks. */
  calendarCells: [key: string, value: unknown][];
}

/** With no `room`, it gives every room, and then those that have left the site. */
export function heldPlans(site: Site, source: QuerySource, room?: string): HeldPlans {
  const present = room === undefined ? plansOf(site) : [planOf(site, room)];
  const plans = withPastPlans(present, source.savedUnder(PAST_PLANS_PREFIX), room);
  const names = [...new Set(plans.flatMap(calendarNamesOf))];
  return { plans, calendarCells: names.flatMap((name) => source.savedUnder(`${CALENDAR_PREFIX}${name}/`)) };
}

export async function withOccurrences({ plans, calendarCells }: HeldPlans): Promise<RoomPlan[]> {
  if (calendarCells.length === 0) return plans;
  const occurrences = (await import('../calendars/saved.ts')).occurrencesAsHeld(calendarCells);
  return plans.map((plan) => ({ ...plan, occurrences }));
}
