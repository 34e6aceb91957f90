const HOUR = 60;
/** This time runs from the room's next use, and needs an hour of use in it. */
export const DAY_OF_USE = 20.75 * HOUR;

const onWall = (change) => (messages, minutes) => {
  if (messages.wall) messages.wall = { ...messages.wall, ...change(messages.wall, minutes) };
};
const flicker = (random, size) => size * random.pick([-1, 0, 1]);

/**
 * Each draws one fault. `distort` changes the messages of a minute, by topic. `noticeMinutes` is the time that it may
 * take to be noticed, in which the bounds that it `upsets` are not judged. After that, one of `alarms` must be up.
 */
export const FAULTS = {
  none: () => ({}),
  restarts: (random) => ({ restartEveryMinutes: random.pick([193, 611]) }),
  reloads: (random) => ({ reloadEveryMinutes: random.pick([47, 193]) }),
  spikes: (random) => {
    const spike = random.pick([{ temperature: -40 }, { temperature: 0 }, { temperature: 60 }, { co2: 400 }]);
    return { distort: onWall((_, minutes) => (minutes % 120 === 60 ? spike : {})) };
  },

  stuckThermometer: (random) => {
    const temperature = random.pick([0, 6, 14, 19, 21, 23, 29]);
    return {
      distort: onWall(() => ({ temperature })),
      upsets: ['air', 'cold', 'hot', 'empty'],
      noticeMinutes: temperature < 7 ? 8 * HOUR : 21 * HOUR,
      alarms: ['sensor-frozen', 'sensors-disagree'],
      blinds: 'temperature',
    };
  },
  wildThermometer: (random) => {
    const wild = random.pick([() => -40, () => 69, (celsius) => Math.min(69.9, 1.8 * celsius + 32)]);
    return {
      distort: onWall(({ temperature }) => ({ temperature: wild(temperature) })),
      noticeMinutes: 31,
      alarms: ['sensor-implausible'],
      blinds: 'temperature',
    };
  },
  wildSecondThermometer: (random) => {
    const temperature = random.pick([-40, -10, 0, 45]);
    return {
      sensors: { hasProbe: true },
      distort: (messages) => {
        messages.probe &&= { temperature: temperature + flicker(random, 0.3) };
      },
      noticeMinutes: 31,
      alarms: ['sensor-implausible', 'sensors-disagree', 'sensor-frozen'],
    };
  },
  lostThermometer: () => ({
    sensors: { hasProbe: false },
    distort: onWall(() => ({ temperature: undefined })),
    noticeMinutes: 32,
    alarms: ['temperature-missing'],
    blinds: 'temperature',
  }),

  stuckCo2: (random) => {
    const co2 = random.pick([405, 405, 700, 1500, 2000, 5000]);
    return {
      distort: onWall(() => ({ co2 })),
      upsets: ['air', 'empty'],
      noticeMinutes: co2 === 405 ? DAY_OF_USE : co2 < 2000 ? 4.5 * HOUR : 16.5 * HOUR,
      alarms: ['sensor-frozen', 'sensor-implausible'],
      blinds: 'co2',
    };
  },
  flickeringCo2: (random) => {
    const co2 = random.pick([800, 1600, 3000]);
    return {
      distort: onWall(() => ({ co2: co2 + flicker(random, random.between(0, 12)) })),
      upsets: ['air', 'empty'],
      noticeMinutes: DAY_OF_USE,
      alarms: ['sensor-frozen', 'sensor-implausible'],
      blinds: 'co2',
    };
  },
  fullScaleCo2: () => ({ distort: onWall(({ co2 }) => ({ co2: Math.min(co2, 2000) })) }),
  lostCo2: () => ({
    distort: onWall(() => ({ co2: undefined })),
    upsets: ['air'],
    noticeMinutes: 32,
    alarms: ['co2-missing'],
    blinds: 'co2',
  }),
  deadBattery: () => ({
    distort: (messages) => delete messages.wall,
    upsets: ['air'],
    noticeMinutes: 32,
    alarms: ['sensor-silent'],
    blinds: 'both',
  }),

  silentWeather: () => ({
    sensors: { hasOutdoor: true },
    distort: (messages) => delete messages.roof,
    noticeMinutes: 18,
    alarms: ['sensor-silent'],
    hidesWeather: true,
  }),
  stuckRain: () => ({
    sensors: { hasOutdoor: true },
    distort: (messages) => Object.assign(messages.roof, { rain: true }),
  }),

  deadHeating: () => ({ heat: 0 }),
  weldedHeating: () => ({ heat: 1 }),
  jammedShut: () => ({ opening: 0 }),
  jammedOpen: (random) => ({ opening: random.pick([0.3, 1]), sensors: { hasContact: true } }),
};
