import type { Random } from '../../src/simulation/random.ts';

export const DAY_MINUTES = 1440;

export type Kind = 'classroom' | 'meeting' | 'office' | 'bedroom';

/** People come and go over a few minutes. */
export interface Stay {
  fromMinute: number;
  toMinute: number;
  people: number;
}

/** How a room is used. The controller is told the timetable, and nothing of the stays within it. */
export interface Use {
  volumeM3: number;
  maxPeople: number;
  personCo2M3PerSecond: number;
  personWatts: number;
  heatToC: number;
  timetable: { weekdaysOnly: boolean; fromMinute: number; toMinute: number };
  drawDay(): Stay[];
}

export const USES: Record<Kind, (random: Random) => Use> = {
  classroom(random) {
    const volumeM3 = random.between(150, 260);
    const maxPeople = Math.round(random.between(20, 31));
    const start = random.pick([480, 495, 510, 540]);
    const lessonMinutes = random.pick([45, 50, 55]);
    const lunchMinutes = random.pick([50, 60, 90]);
    const gaps = [
      random.pick([0, 5]),
      random.pick([15, 20]),
      random.pick([0, 5]),
      lunchMinutes,
      random.pick([0, 10]),
      0,
    ];
    const starts = gaps.map(
      (_, index) => start + index * lessonMinutes + gaps.slice(0, index).reduce((a, b) => a + b, 0),
    );
    const changesClass = random.chance(0.5);
    return {
      volumeM3,
      maxPeople,
      personCo2M3PerSecond: random.between(3.2e-6, 4.6e-6),
      personWatts: 75,
      heatToC: random.pick([19, 20, 20]),
      timetable: { weekdaysOnly: true, fromMinute: start, toMinute: Math.max(...starts) + lessonMinutes },
      drawDay() {
        const attendance = random.between(0.85, 1);
        return starts
          .filter(() => !random.chance(0.1))
          .map((fromMinute) => ({
            fromMinute,
            toMinute: fromMinute + lessonMinutes,
            people: Math.round(maxPeople * (changesClass ? random.between(0.65, 1) : attendance)),
          }));
      },
    };
  },

  meeting(random) {
    const volumeM3 = random.between(45, 130);
    const maxPeople = Math.round(volumeM3 / random.between(7, 10));
    const bookedShare = random.between(0.3, 0.6);
    return {
      volumeM3,
      maxPeople,
      personCo2M3PerSecond: 4.6e-6,
      personWatts: 100,
      heatToC: random.pick([20, 21]),
      timetable: { weekdaysOnly: true, fromMinute: 480, toMinute: 1080 },
      drawDay() {
        const stays: Stay[] = [];
        for (let fromMinute = 510; fromMinute < 1020; ) {
          const toMinute = Math.min(1080, fromMinute + random.pick([30, 60, 60, 90, 120]));
          if (random.chance(bookedShare))
            stays.push({ fromMinute, toMinute, people: Math.round(random.between(2, maxPeople)) });
          fromMinute = toMinute;
        }
        return stays;
      },
    };
  },

  office(random) {
    const volumeM3 = random.between(60, 300);
    const maxPeople = Math.ceil(volumeM3 / random.between(22, 35));
    return {
      volumeM3,
      maxPeople,
      personCo2M3PerSecond: 4.8e-6,
      personWatts: 130,
      heatToC: random.pick([20, 21]),
      timetable: { weekdaysOnly: true, fromMinute: 480, toMinute: 1080 },
      drawDay: () =>
        Array.from({ length: maxPeople }, () => {
          const lunch = random.between(715, 780);
          const morning = { fromMinute: random.between(480, 560), toMinute: lunch, people: 1 };
          const afternoon = {
            fromMinute: lunch + random.between(30, 60),
            toMinute: random.between(980, 1080),
            people: 1,
          };
          return random.chance(0.8) ? [morning, afternoon] : [];
        }).flat(),
    };
  },

  bedroom(random) {
    const people = random.pick([1, 1, 2]);
    return {
      volumeM3: random.between(28, 50),
      maxPeople: people,
      personCo2M3PerSecond: 3.3e-6,
      personWatts: 70,
      heatToC: random.pick([18, 19, 20]),
      timetable: { weekdaysOnly: false, fromMinute: 1290, toMinute: DAY_MINUTES + 450 },
      drawDay: () => [
        { fromMinute: random.between(1290, 1380), toMinute: DAY_MINUTES + random.between(370, 450), people },
      ],
    };
  },
};

/** Whether the timetable holds at `minute`, with each start moved earlier by `earlyMinutes`. */
export function isInUse(timetable: Use['timetable'], minute: number, earlyMinutes = 0): boolean {
  const { weekdaysOnly, fromMinute, toMinute } = timetable;
  const sinceFirstStart = minute - fromMinute + earlyMinutes + 7 * DAY_MINUTES;
  const day = Math.floor(sinceFirstStart / DAY_MINUTES);
  return (
    !(weekdaysOnly && day % 7 >= 5) &&
    sinceFirstStart - day * DAY_MINUTES < toMinute - fromMinute + earlyMinutes
  );
}

/** The timetable as a site file gives it. */
export function scheduleOf({ weekdaysOnly, fromMinute, toMinute }: Use['timetable']): object[] {
  const time = (minute: number): string =>
    `${Math.floor(minute / 60) % 24}:${String(minute % 60).padStart(2, '0')}`;
  const days = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'].slice(0, weekdaysOnly ? 5 : 7);
  return [{ days, from: time(fromMinute), to: time(toMinute) }];
}

const DOORWAY_MINUTES = 3;

/** People in the room at each minute, from midnight on a Monday. */
export function drawPresence(use: Use, days: number): Float32Array {
  const people = new Float32Array(days * DAY_MINUTES);
  for (let day = 0; day < days; day += 1) {
    if (use.timetable.weekdaysOnly && day % 7 >= 5) continue;
    const stays = use.drawDay();
    for (const stay of stays) {
      // A class that stays on for the next lesson does not go through the door.
      const follows = stays.some(({ toMinute }) => toMinute === stay.fromMinute);
      for (let minute = Math.ceil(stay.fromMinute); minute < stay.toMinute; minute += 1) {
        const arrived = follows ? 1 : Math.min(1, (minute - stay.fromMinute + 1) / DOORWAY_MINUTES);
        const index = day * DAY_MINUTES + minute;
        if (index < people.length) people[index] = (people[index] ?? 0) + stay.people * arrived;
      }
    }
  }
  return people;
}
