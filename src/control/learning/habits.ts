const SLOT_MINUTES = 10;
const SLOTS = (24 * 60) / SLOT_MINUTES;
const MAX_DAYS_AVERAGED = 10;

/** How much CO2 the room's people usually give off while it is in use. */
export interface Habits {
  /** The mean source in each slot of the day. */
  ppmPerHour: readonly number[];
  daysSeen: readonly number[];
  /** The typical source with people in, which is the scale against which changes are judged. */
  usualPpmPerHour: number;
}

export const NO_HABITS: Habits = {
  ppmPerHour: Array(SLOTS).fill(0),
  daysSeen: Array(SLOTS).fill(0),
  usualPpmPerHour: 1000,
};

export function slotOf(minuteOfDay: number): number {
  return Math.floor(minuteOfDay / SLOT_MINUTES + SLOTS) % SLOTS;
}

/** A time of day that has not been seen has no habit. */
export function habitAt(habits: Habits, minuteOfDay: number): number | undefined {
  const slot = slotOf(minuteOfDay);
  return habits.daysSeen[slot] ? habits.ppmPerHour[slot] : undefined;
}

export function learnHabit(habits: Habits, slot: number, ppmPerHour: number): Habits {
  const days = Math.min(MAX_DAYS_AVERAGED, (habits.daysSeen[slot] ?? 0) + 1);
  const before = habits.ppmPerHour[slot] ?? 0;
  const typical = habits.usualPpmPerHour;
  // An empty room says little about a full one.
  const learningRate = ppmPerHour > typical / 4 ? 0.03 : 0.004;
  return {
    ppmPerHour: habits.ppmPerHour.with(slot, before + (ppmPerHour - before) / days),
    daysSeen: habits.daysSeen.with(slot, days),
    usualPpmPerHour: Math.max(150, typical + learningRate * (Math.min(ppmPerHour, 3 * typical) - typical)),
  };
}
