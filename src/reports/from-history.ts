import { InputError } from '../common/errors.ts';
import type { RoomCycle } from '../room/room-state.ts';
import { CauseFinder } from './causes.ts';
import { checkSize, finishReport, type Report } from './report.ts';
import type { RoomPlan } from './room-plan.ts';
import { RoomTally, type Terms } from './room-tally.ts';

export type Cycles = AsyncIterable<{ wallMs: number; body: { rooms: RoomCycle[] } }>;

/** For a room that has since left the site file. */
const NO_PLAN = { calendar: {}, co2LimitPpm: 1000, widestOpening: 1 };

/** Reports each room that has a plan or a record. Only the tallies stay in memory. */
export async function reportHistory(
  cycles: Cycles,
  terms: Terms,
  { plans, cycleMs, nowWallMs }: { plans: RoomPlan[]; cycleMs: number; nowWallMs: number },
): Promise<Report> {
  const rooms = new Map<string, { tally: RoomTally; causes: CauseFinder }>();
  const open = (plan: RoomPlan): { tally: RoomTally; causes: CauseFinder } => {
    const { room: name, calendar } = plan;
    const limitPpm = Math.min(plan.co2LimitPpm, terms.standard.limitPpm);
    const tally = new RoomTally({ name, calendar, periodMs: cycleMs, limitPpm }, terms);
    const room = { tally, causes: new CauseFinder(plan, tally.room) };
    rooms.set(name, room);
    return room;
  };
  for (const plan of plans) open(plan);

  const seen = { fromWallMs: Number.POSITIVE_INFINITY, toWallMs: Number.NEGATIVE_INFINITY };
  for await (const { wallMs, body } of cycles) {
    seen.fromWallMs = Math.min(seen.fromWallMs, wallMs);
    seen.toWallMs = Math.max(seen.toWallMs, wallMs + 1);
    checkSize(seen, rooms.size);
    for (const { room, state } of body.rooms) {
      const { tally, causes } = rooms.get(room) ?? open({ room, ...NO_PLAN });
      tally.add({ wallMs, ppm: state.co2 ?? Number.NaN, cause: causes.causeAt(state) });
    }
  }
  if (seen.fromWallMs > seen.toWallMs) throw new InputError('The history holds nothing for that time.');
  const period = {
    fromWallMs: terms.fromWallMs ?? seen.fromWallMs,
    // Time still to come is not missing.
    toWallMs: Math.min(terms.toWallMs ?? seen.toWallMs, Math.max(nowWallMs, seen.toWallMs)),
  };
  const tallies = [...rooms.values()].map(({ tally }) => tally);
  return finishReport(terms, period, tallies, []);
}
