import * as v from 'valibot';
import { described, flag, numberIn, optional, section } from '../common/options.ts';

export const DEFAULT_COOL_ABOVE_C = 26;

/** The limits that hold while a room is in use. */
export interface Comfort {
  co2Ppm: number;
  heatToC: number;
  coolAboveC: number;
  /** `coolAboveC` rises after warm days. */
  isAdaptive?: true | undefined;
  humidityPercent?: number | undefined;
  setbackC: number;
}

/** The limits that one entry of a timetable gives in place of its room's. */
export type Limits = Partial<Omit<Comfort, 'setbackC'>>;

const co2Limit = described('CO2 should stay under this while in use.', numberIn(600, 5000));
const lowerLimit = described('The lowest temperature while in use.', numberIn(5, 30));
const upperLimit = described(
  'The highest temperature while in use. With "adaptive" it rises from 26 after warm days.',
  v.union([numberIn(10, 50), v.literal('adaptive')], 'must be a number from 10 to 50, or "adaptive"'),
);
const humidityPercent = optional('Air the room above this. Absent: no limit.', numberIn(30, 100));

function upperLimitOf(written: number | 'adaptive'): Pick<Comfort, 'coolAboveC' | 'isAdaptive'> {
  return written === 'adaptive'
    ? { coolAboveC: DEFAULT_COOL_ABOVE_C, isAdaptive: true }
    : { coolAboveC: written };
}

export const limitsOptions = v.pipe(
  section({
    co2Ppm: v.optional(co2Limit),
    heatToC: v.optional(lowerLimit),
    coolAboveC: v.optional(upperLimit),
    humidityPercent,
  }),
  v.transform(
    ({ coolAboveC, ...rest }): Limits =>
      coolAboveC === undefined ? rest : { ...rest, ...upperLimitOf(coolAboveC) },
  ),
);

export function withLimits(comfort: Comfort, limits: Limits | undefined): Comfort {
  if (!limits) return comfort;
  const { heatToC = comfort.heatToC } = limits;
  const { isAdaptive } = limits.coolAboveC === undefined ? comfort : limits;
  return { ...comfort, ...limits, isAdaptive, setbackC: Math.min(comfort.setbackC, heatToC) };
}

export const comfortOptions = v.pipe(
  section({
    co2Ppm: v.optional(co2Limit, 1000),
    heatToC: v.optional(lowerLimit, 20),
    coolAboveC: v.optional(upperLimit, DEFAULT_COOL_ABOVE_C),
    humidityPercent,
    setbackC: optional('The lowest temperature at other times; 15 unless heatToC is lower.', numberIn(0, 30)),
  }),
  // The spreads come last, or V8 would give each room's limits a shape of their own and slow every decision.
  v.transform(
    ({ setbackC, coolAboveC, ...rest }): Comfort => ({
      setbackC: setbackC ?? Math.min(15, rest.heatToC),
      ...rest,
      ...upperLimitOf(coolAboveC),
    }),
  ),
  v.check(
    ({ heatToC, coolAboveC }) => coolAboveC >= heatToC + 1,
    'needs coolAboveC at least 1 above heatToC, or the window would fight the heating',
  ),
  v.check(({ heatToC, setbackC }) => setbackC <= heatToC, 'needs setbackC no higher than heatToC'),
);

export const safetyOptions = section({
  windMetresPerSecond: optional('Windows shut in wind above this.', numberIn(1, 40), 10),
  holdMinutes: optional('Rain and wind count for this long after they end.', numberIn(0, 240), 10),
  iceLockout: optional('Keep windows shut after rain near freezing.', flag, false),
  outdoorPm25: optional('Rooms air less while outdoor PM2.5 is above this, in µg/m³.', numberIn(5, 1000), 35),
  frostC: optional('Below this a room heats fully, and only airs briefly.', numberIn(2, 15), 7),
});

export type Safety = v.InferOutput<typeof safetyOptions>;
