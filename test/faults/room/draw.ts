import { Random } from '../../../src/simulation/random.ts';
import { typicalPhysics } from '../../../src/simulation/room-model.ts';
import { generateWeather } from '../../../src/simulation/weather.ts';
import { DAY_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { FAULTS } from './faults.ts';

export const DAY_MINUTES = 24 * 60;
const DAYS = 4;
const FIRST_MONDAY_MS = Date.UTC(2027, 0, 4);
const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri'];
const YEAR = generateWeather();

const within = (hour, ...spans) => spans.some(([from, to]) => hour >= from && hour < to);

/** Each gives a room, its timetable, and the share of its people who are there on a day when it is used. */
const USES = {
  classroom: (random) => ({
    volumeM3: random.between(150, 220),
    people: random.between(18, 30),
    schedule: [{ days: WEEKDAYS, from: '08:30', to: '16:30' }],
    share: (hour) => Number(within(hour, [8.5, 10.25], [10.5, 12], [13, 16.5])),
  }),
  office: (random) => ({
    volumeM3: random.between(60, 140),
    people: random.between(3, 7),
    schedule: [{ days: WEEKDAYS, from: '08:00', to: '18:00' }],
    share: (hour) => (within(hour, [9, 12.5], [13.5, 17]) ? 1 : 0.3 * Number(within(hour, [8, 18]))),
  }),
  home: (random) => ({
    volumeM3: random.between(40, 120),
    people: random.between(2, 4),
    schedule: undefined,
    share: (hour) => (within(hour, [17, 23]) ? 1 : 0.6 * Number(!within(hour, [8, 17]))),
  }),
};

/** Each changes the usual weather of a minute. */
const WEATHERS = {
  usual: () => ({}),
  rain: () => ({ isRaining: true, sunWattsPerM2: 0 }),
  showers: (_, minute) => ({ isRaining: minute % 170 < 45 }),
  frost: ({ temperatureC }) => ({ temperatureC: -8 + temperatureC / 4 }),
  gale: (_, minute) =>
    minute % DAY_MINUTES > 600 && minute % DAY_MINUTES < 900 ? { windMetresPerSecond: 14 } : {},
  heat: ({ temperatureC }) => ({ temperatureC: 15 + temperatureC / 2, isRaining: false }),
};

/** Draws a room with default settings, four days of its life, and at most one fault. */
export function drawRoom(seed: number) {
  const random = new Random(-seed);
  const useName = random.pick(['classroom', 'classroom', 'office', 'home']);
  const { volumeM3, people, schedule, share } = USES[useName](random);
  const weatherName = random.pick(['usual', ...Object.keys(WEATHERS)]);
  const weekday = random.pick([0, 0, 1, 3]);
  const startWallMs = FIRST_MONDAY_MS + (7 * Math.floor(random.between(0, 52)) + weekday) * DAY_MS;
  const emptyFromDay = random.chance(0.2) ? random.pick([0, 1, 2]) : DAYS;
  const crowdDay = schedule && random.chance(0.25) ? random.pick([1, 2, 3]) : undefined;
  const faultName = random.chance(0.15) ? 'none' : random.pick(Object.keys(FAULTS));
  const fault = FAULTS[faultName](random);

  // The window and the radiator are enough for a full room, as a designer would size them.
  const typical = typicalPhysics(volumeM3);
  const neededM3PerSecond = (1e6 * people * typical.personCo2M3PerSecond) / (1000 - 420);
  const lossWattsPerK =
    typical.airToOutdoorWattsPerK + typical.massToOutdoorWattsPerK + 1206 * neededM3PerSecond;
  const physics = {
    ...typical,
    outdoorCo2Ppm: random.between(400, 460),
    massJoulesPerK: random.between(0.5, 1.8) * typical.massJoulesPerK,
    leakAirChangesPerHour: random.between(0.08, 0.4),
    radiatorWatts: random.between(0.8, 1.5) * 26 * lossWattsPerK,
    radiatorLagSeconds: random.between(300, 1500),
    windowAreaM2: Math.max(0.004 * volumeM3, (random.between(1, 2.4) * neededM3PerSecond) / 0.11),
    windowExponent: random.between(0.6, 1.3),
    sunAreaM2: random.between(0.1, 0.6) * typical.sunAreaM2,
  };
  return {
    summary: `${useName} in ${weatherName} weather, with ${faultName}`,
    random,
    minutes: DAYS * DAY_MINUTES,
    startWallMs,
    physics,
    schedule,
    fault: {
      name: faultName,
      fromMinute: random.chance(0.25) ? 0 : Math.round(random.between(0, 2 * DAY_MINUTES)),
      ...fault,
    },
    window: {
      drive: random.pick(['motor', 'motor', 'motor', 'motor', 'single', 'manual']),
      kind: random.pick([undefined, undefined, 'top-hung', 'side-hung', 'roof']),
      nightCooling: random.pick([0, 0, 0.3]),
    },
    sensors: {
      everyMinutes: random.pick([1, 1, 1, 5, 15]),
      co2NoisePpm: random.between(3, 15),
      temperatureStepK: random.pick([0.01, 0.1, 0.1, 0.5]),
      hasProbe: random.chance(0.3),
      hasOutdoor: random.chance(0.8),
      hasContact: false,
      ...fault.sensors,
    },
    isInUse(minute: number) {
      const hour = (minute % DAY_MINUTES) / 60;
      const isWeekday = (weekday + Math.floor(minute / DAY_MINUTES)) % 7 < 5;
      const [from, to] = [schedule?.[0].from, schedule?.[0].to].map(
        (time) => time && Date.parse(`1970-01-01T${time}Z`) / 36e5,
      );
      return !schedule || (isWeekday && within(hour, [from, to]));
    },
    peopleAt(minute: number) {
      const day = Math.floor(minute / DAY_MINUTES);
      const hour = (minute % DAY_MINUTES) / 60;
      if (day === crowdDay && within(hour, [19, 22])) return people;
      const isUsed = day < emptyFromDay && (!schedule || (weekday + day) % 7 < 5);
      return isUsed ? people * share(hour) : 0;
    },
    weatherAt(minute: number) {
      const usual = YEAR.at(startWallMs + minute * MINUTE_MS);
      return { ...usual, ...WEATHERS[weatherName](usual, minute) };
    },
  };
}
