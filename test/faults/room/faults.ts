const HOUR = 60;
/** This time runs from the room's next use, and needs an hour of use in it. */
export const DAY_OF_USE = 20.75 * HOUR;
/** This time needs five hours of heat or people in it, unless the thermometer is known to have fine steps. */
export const DAY_OF_LIFE = 21 * HOUR;
/** A sensor that fails sooner than this after the first start has not yet shown its ways. */
export const KNOWN_FROM_MINUTE = 8 * HOUR;
/** CO2 that drops from here to outdoor air within minutes has done what air cannot. */
const DROP_FROM_PPM = 850;

const onWall = (change) => (messages, minutes) => {
  if (messages.wall) messages.wall = { ...messages.wall, ...change(messages.wall, minutes) };
};
/** With no value given, a sensor sticks at the one that it had. */
const stuckAt = (quantity, value, fromLast = (last) => last) => {
  let stuck = value;
  return onWall((wall) => {
    stuck ??= fromLast(wall[quantity]);
    return { [quantity]: stuck };
  });
};
const flicker = (random, size) => size * random.pick([-1, 0, 1]);

/** It fails while CO2 is raised, and then reads outdoor air with a working sensor's noise. */
function deafCo2(random) {
  let onsetMinute: number | undefined;
  const deafen = ({ co2 }, minute) => {
    if (co2 >= DROP_FROM_PPM && minute >= HOUR) onsetMinute ??= minute;
    return minute > onsetMinute ? { co2: Math.round(410 + 10 * random.normal()) } : {};
  };
  return {
    distort: onWall(deafen),
    sensors: { everyMinutes: 1 },
    onsetMinute: () => onsetMinute,
    upsets: ['air', 'empty'],
    upsetMinutes: () => 35,
    noticeMinutes: DAY_OF_USE,
    alarms: ['sensor-frozen'],
    blinds: 'co2',
  };
}

/**
 * Each draws one fault. `distort` changes the messages of a minute, by topic. One of `alarms` must be up after
 * `noticeMinutes`. The bounds that it `upsets` are not judged until then, or for `upsetMinutes` if that is sooner.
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
    const temperature = random.pick([0, 6, 14, 19, 21, 23, 29, undefined, undefined]);
    return {
      distort: stuckAt('temperature', temperature),
      upsets: ['air', 'cold', 'hot', 'empty'],
      upsetMinutes: () => 2.5 * HOUR,
      noticeMinutes: temperature < 7 ? 6 * HOUR : DAY_OF_LIFE,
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
    const co2 = random.pick([405, 405, 700, 1500, 2000, 5000, undefined]);
    return {
      // A floor and a full scale may be true, so they are the cases above.
      distort: stuckAt('co2', co2, (last) => Math.min(last, 1800) | 1),
      upsets: ['air', 'empty'],
      upsetMinutes: ({ fault, sensors }) =>
        fault.fromMinute >= KNOWN_FROM_MINUTE && !(co2 >= 2000) ? 20 + 4 * sensors.everyMinutes : undefined,
      noticeMinutes: co2 >= 2000 ? 16.5 * HOUR : co2 > 450 ? 4.5 * HOUR : DAY_OF_USE,
      alarms: ['sensor-frozen', 'sensor-implausible'],
      blinds: 'co2',
    };
  },
  flickeringCo2: (random) => {
    const co2 = random.pick([800, 1600, 3000, undefined]);
    if (co2 === undefined) return deafCo2(random);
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
