import { clamp, roundTo } from '../../common/numbers.ts';
import { celsiusOf, fahrenheitOf } from '../../drivers/units.ts';
import { MINUTE_MS, SECOND_MS } from '../../time/clock.ts';
import type { ManualChange } from '../level-output.ts';
import type { coverEntries, OptionsOf, shadeCoverEntries, speedEntries, valveEntries } from './entries.ts';

/** A head sets itself lower for frost or an open window, and higher for a boost or to shift limescale. */
const MIN_COMFORTABLE_C = 16;
const MAX_COMFORTABLE_C = 28;
/** The warmest that any command may ask for. */
const MAX_OVERRIDE_C = 26;
/** A valve that is open less than this passes too little water for a boiler. */
const MIN_OPEN_LEVEL = 0.2;
/** Some covers move in tenths of their travel. Less is allowed at the shut end, where a gap lets the weather in. */
const COVER_TOLERANCE_PERCENT = 5;
const SHUT_TOLERANCE_PERCENT = 3;

/** What a kind of device is told, and how often it can stand being told. */
export interface Policy {
  valueFor(level: number): number;
  /** Whether a device at this value is switched on, or lets heat through. */
  isOn(value: number): boolean;
  /** What a person who sets this value asks for. It is absent for devices whose changes are only ever undone. */
  manualChangeFor?(value: number): ManualChange | undefined;
  /** Where a cover that reports this value is, from 0 to 1. */
  positionAt?(value: number): number | undefined;
  /** A cover's time from end to end. */
  travelMs?: number;
  resendMs: number;
  /** How long the device has to report the value. */
  confirmMs: number;
  /** Extra sends in each resend period, to a device that does not confirm. */
  retries: number;
  /** How far a report may be from the value and still confirm it. */
  tolerance?: number;
  /** It takes the place of `tolerance` at level 0. */
  shutTolerance?: number;
  /** A smaller change of level is not worth sending, unless to 0 or 1. */
  minChange?: number;
  /** A repeat would wear the device, so the timer sends none while its report agrees. */
  isWornByRepeats?: boolean;
  /** What the device is left with at closing. */
  restValue?: number;
}

/** A negative value stands for an unknown position, which is near nothing. */
export function isNear(policy: Policy, value: number, target: number): boolean {
  const { tolerance = 0, shutTolerance = tolerance } = policy;
  return (
    value >= 0 && Math.abs(value - target) <= (target === policy.valueFor(0) ? shutTolerance : tolerance)
  );
}

export function relayPolicy({ resendSeconds }: { resendSeconds: number }): Policy {
  return {
    valueFor: (level) => Number(level > 0),
    isOn: (value) => value > 0,
    resendMs: resendSeconds * SECOND_MS,
    confirmMs: 10 * SECOND_MS,
    retries: 2,
  };
}

type Range = Record<'shutValue' | 'openValue', number>;
type CoverOptions = OptionsOf<typeof coverEntries> | OptionsOf<typeof shadeCoverEntries>;
type SpeedOptions = OptionsOf<typeof speedEntries>;
type ValveOptions = OptionsOf<typeof valveEntries>;

function levelAt(value: number, { shutValue, openValue }: Range): number {
  return clamp((value - shutValue) / (openValue - shutValue), 0, 1);
}

function positioning(range: Range): Pick<Policy, 'isOn' | 'valueFor' | 'tolerance'> {
  const { shutValue, openValue } = range;
  return {
    isOn: (value) => levelAt(value, range) >= MIN_OPEN_LEVEL,
    valueFor: (level) => Math.round(shutValue + level * (openValue - shutValue)),
    tolerance: 0.02 * Math.abs(openValue - shutValue),
  };
}

export function coverPolicy(options: CoverOptions): Policy {
  const { travelSeconds, resendSeconds } = options;
  const range = 'upValue' in options ? { shutValue: options.upValue, openValue: options.downValue } : options;
  const { shutValue, openValue } = range;
  // Some covers report a number past their range for an unknown position.
  const positionAt = (value: number): number | undefined =>
    (value - shutValue) * (openValue - value) >= 0 ? roundTo(levelAt(value, range), 100) : undefined;
  return {
    ...positioning(range),
    tolerance: (COVER_TOLERANCE_PERCENT * Math.abs(openValue - shutValue)) / 100,
    shutTolerance: (SHUT_TOLERANCE_PERCENT * Math.abs(openValue - shutValue)) / 100,
    resendMs: resendSeconds * SECOND_MS,
    // Some covers run their motor at every command, and one that stopped short may have met a hand.
    confirmMs: (travelSeconds + 15) * SECOND_MS,
    retries: 1,
    isWornByRepeats: true,
    travelMs: travelSeconds * SECOND_MS,
    positionAt,
    manualChangeFor(value) {
      const opening = positionAt(value);
      return opening === undefined ? undefined : { opening };
    },
  };
}

function speedPolicy(options: SpeedOptions): Policy {
  const { offValue, fullValue } = options;
  return {
    ...relayPolicy(options),
    // A speed between two steps takes the higher, so that a room gets the air that it counts on.
    valueFor: (level) => offValue + Math.ceil(roundTo(level * (fullValue - offValue), 100)),
    isOn: (value) => value !== offValue,
    tolerance: Math.floor(0.02 * (fullValue - offValue)),
    // A unit may report the speed that it has reached, and takes a while to run up.
    confirmMs: MINUTE_MS,
    retries: 1,
  };
}

export function valvePolicy(options: ValveOptions): Policy {
  // A battery valve listens only now and then.
  const valve = { resendMs: options.resendSeconds * SECOND_MS, confirmMs: 2 * MINUTE_MS, retries: 2 };
  if (options.control === 'position') return { ...valve, ...positioning(options), minChange: 0.1 };
  const setpoint = (celsius: number): number =>
    options.temperatureUnit === 'F' ? Math.round(fahrenheitOf(celsius)) : roundTo(celsius, 2);
  const celsiusAt = (value: number): number =>
    options.temperatureUnit === 'F' ? roundTo(celsiusOf(value), 2) : value;
  return {
    ...valve,
    isOn: (value) => celsiusAt(value) >= Math.min(options.onC - 1, (options.onC + options.offC) / 2),
    manualChangeFor(value) {
      const celsius = celsiusAt(value);
      const isComfortable = celsius >= MIN_COMFORTABLE_C && celsius <= MAX_COMFORTABLE_C;
      return isComfortable ? { heatToC: Math.min(celsius, MAX_OVERRIDE_C) } : undefined;
    },
    valueFor: (level) => setpoint(level > 0 ? options.onC : options.offC),
    tolerance: options.temperatureUnit === 'F' ? 1 : 0.5,
    restValue: setpoint(options.restC),
  };
}

function rangeConflict({ shutValue, openValue }: Range): { key: string; message: string } | undefined {
  if (shutValue !== openValue) return undefined;
  return { key: 'shutValue', message: `must differ from openValue, which is ${openValue}` };
}

/** What a cover's kind says on any transport. */
export const asCover = {
  capability: 'position',
  policy: coverPolicy,
  conflict(options: CoverOptions) {
    if (!('upValue' in options)) return rangeConflict(options);
    const { upValue, downValue } = options;
    if (upValue !== downValue) return undefined;
    return { key: 'downValue', message: `must differ from upValue, which is ${upValue}` };
  },
} as const;

/** What the kind of a fan that takes a speed says on any transport. */
export const asFan = {
  capability: 'level',
  policy: speedPolicy,
  conflict: ({ offValue, fullValue }: SpeedOptions) =>
    fullValue > offValue
      ? undefined
      : { key: 'fullValue', message: `must be above offValue, which is ${offValue}` },
} as const;

/** What a valve's kind says on any transport. */
export const asValve = {
  capability: 'switch',
  policy: valvePolicy,
  valve: ({ control }: ValveOptions) => (control === 'setpoint' ? 'thermostat' : 'motor'),
  conflict: ({ onC, offC, ...range }: ValveOptions) =>
    rangeConflict(range) ??
    (onC > offC ? undefined : { key: 'onC', message: `must be above offC, which is ${offC}` }),
} as const;
