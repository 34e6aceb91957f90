import { clamp } from '../../src/common/numbers.ts';
import { isInUse } from './occupancy.ts';
import type { Outputs, Readings } from './plant.ts';
import type { Brief } from './scenario.ts';

/** The same as Casement keeps by default. */
export const RELAY_MINIMUM_MINUTES = 5;
const PULSE_PERIOD_MINUTES = 15;

const SHARED_RANGES = {
  /** Where airing starts, against the CO2 limit. */
  startPpm: [-500, 200],
  /** The share of the opening taken away for each kelvin under 15 °C outdoors. */
  coldScalePerK: [0, 0.06],
  dwellMinutes: [0, 90],
  coolFromK: [-5, 1],
  preheatMinutes: [0, 480],
  setPointOffsetK: [-0.5, 3],
  /** Rounded: 1 leaves the heating on while the window is open. */
  heatsWhileAiring: [0, 1],
  hysteresisPpm: [0, 500],
} as const;

export const RANGES = {
  threshold: { ...SHARED_RANGES, opening: [0.1, 1.5], thermostatBandK: [0, 1.5] },
  proportional: {
    ...SHARED_RANGES,
    bandPpm: [50, 1200],
    steps: [2, 10],
    gainPerK: [0.1, 4],
    resetMinutes: [10, 480],
  },
} as const;

export type BaselineName = keyof typeof RANGES;
export type Tuning<Name extends BaselineName = BaselineName> = Record<keyof (typeof RANGES)[Name], number>;

/** What both baselines share: the timetable, a dwell, and a relay's minimum times. */
abstract class Baseline {
  protected co2Ppm = 420;
  protected temperatureC = 20;
  private readonly outputs: Outputs = { window: 0, heating: 0 };
  private movedAtMinute = Number.NEGATIVE_INFINITY;
  private switchedAtMinute = Number.NEGATIVE_INFINITY;
  private level = 0;

  constructor(
    protected readonly brief: Brief,
    private readonly shared: Record<keyof typeof SHARED_RANGES, number>,
  ) {}

  /** The share of the window wanted, before scaling for cold. */
  protected abstract airingLevel(level: number, overStartPpm: number, overCoolK: number): number;
  protected abstract wantsHeat(errorK: number, isOn: boolean, minutesAsItIs: number): boolean;

  step({ minute, co2, temperature, outdoor }: Readings): Outputs {
    const { outputs, shared } = this;
    const { comfort, timetable } = this.brief;
    this.co2Ppm = co2 ?? this.co2Ppm;
    this.temperatureC = temperature ?? this.temperatureC;

    if (!isInUse(timetable, minute)) {
      this.level = 0;
      outputs.window = 0;
    } else if (minute - this.movedAtMinute >= shared.dwellMinutes) {
      const canCool = !outdoor || outdoor.temperature < this.temperatureC;
      const overCoolK = canCool
        ? this.temperatureC - comfort.coolAboveC - shared.coolFromK
        : Number.NEGATIVE_INFINITY;
      const level = this.airingLevel(this.level, this.co2Ppm - comfort.co2Ppm - shared.startPpm, overCoolK);
      // The scale is taken only when the level changes, so that the weather alone never costs a move.
      if (level !== this.level) {
        const scale = clamp(1 - shared.coldScalePerK * (15 - (outdoor?.temperature ?? 8)), 0.1, 1);
        this.level = level;
        this.movedAtMinute = minute;
        outputs.window = Math.min(1, level * scale);
      }
    }

    const isWanted = isInUse(timetable, minute, shared.preheatMinutes);
    const targetC = isWanted ? comfort.heatToC + shared.setPointOffsetK : comfort.setbackC;
    const minutesAsItIs = minute - this.switchedAtMinute;
    const mayHeat = outputs.window === 0 || shared.heatsWhileAiring >= 0.5;
    const heating = Number(
      this.wantsHeat(targetC - this.temperatureC, outputs.heating === 1, minutesAsItIs) && mayHeat,
    );
    if (heating !== outputs.heating && minutesAsItIs >= RELAY_MINIMUM_MINUTES) {
      outputs.heating = heating;
      this.switchedAtMinute = minute;
    }
    return outputs;
  }
}

/** A CO2 threshold rule, with an on/off thermostat. */
class Threshold extends Baseline {
  constructor(
    brief: Brief,
    private readonly tuning: Tuning<'threshold'>,
  ) {
    super(brief, tuning);
  }

  protected airingLevel(level: number, overStartPpm: number, overCoolK: number): number {
    if (overStartPpm > 0 || overCoolK > 0) return this.tuning.opening;
    return overStartPpm < -this.tuning.hysteresisPpm && overCoolK < -1 ? 0 : level;
  }

  protected wantsHeat(errorK: number, isOn: boolean): boolean {
    return errorK > (isOn ? -0.5 : 0.5) * this.tuning.thermostatBandK;
  }
}

/** PI heating through a relay, in pulses. It is asked once a minute. */
export class PulsedPi {
  private integral = 0;

  constructor(private readonly tuning: { gainPerK: number; resetMinutes: number }) {}

  wantsHeat(errorK: number, isOn: boolean, minutesAsItIs: number): boolean {
    const proportional = this.tuning.gainPerK * errorK;
    const unclamped = proportional + this.integral;
    if (unclamped > 0 && unclamped < 1)
      this.integral = clamp(this.integral + proportional / this.tuning.resetMinutes, 0, 1);
    const share = clamp(isOn ? unclamped : 1 - unclamped, 0, 1);
    const staysMinutes = Math.max(
      share * PULSE_PERIOD_MINUTES,
      (RELAY_MINIMUM_MINUTES * share) / (1 - share),
    );
    return share === 1 || minutesAsItIs < staysMinutes ? isOn : !isOn;
  }
}

/** A stepped proportional window, with PI heating in pulses. */
class Proportional extends Baseline {
  private readonly heating: PulsedPi;

  constructor(
    brief: Brief,
    private readonly tuning: Tuning<'proportional'>,
  ) {
    super(brief, tuning);
    this.heating = new PulsedPi(tuning);
  }

  protected airingLevel(level: number, overStartPpm: number, overCoolK: number): number {
    const { bandPpm, hysteresisPpm } = this.tuning;
    const steps = Math.round(this.tuning.steps);
    const stepAt = (ppm: number, kelvin: number): number =>
      Math.ceil(steps * clamp(Math.max(ppm / bandPpm, kelvin / 2), 0, 1)) / steps;
    return clamp(level, stepAt(overStartPpm, overCoolK), stepAt(overStartPpm + hysteresisPpm, overCoolK + 1));
  }

  protected wantsHeat(errorK: number, isOn: boolean, minutesAsItIs: number): boolean {
    return this.heating.wantsHeat(errorK, isOn, minutesAsItIs);
  }
}

export function baseline(
  name: BaselineName,
  brief: Brief,
  tuning: Tuning,
): { step(readings: Readings): Outputs } {
  return name === 'threshold'
    ? new Threshold(brief, tuning as Tuning<'threshold'>)
    : new Proportional(brief, tuning as Tuning<'proportional'>);
}
