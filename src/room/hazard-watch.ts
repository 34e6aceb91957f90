import type { Hazards } from '../control/conditions.ts';
import type { Safety } from '../control/options.ts';
import type { Sample } from '../drivers/sample.ts';
import type { StateObject, StateObjects } from '../store/state-objects.ts';
import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import { type HazardEvent, type HazardState, hazardClass, isEngaged } from './hazard-class.ts';

/** How long bad weather is assumed to last once its sensor falls silent. */
const LOST_WEATHER_MS = 6 * HOUR_MS;
/** Rain can freeze for this long after it falls, and ice takes as long to thaw. */
const ICE_HOLD_MS = 5 * HOUR_MS;
const ICING_C = 2;
const THAWING_C = 5;

export const NO_HAZARDS: Hazards = {
  fire: false,
  wind: false,
  rain: false,
  ice: false,
  armed: false,
  weatherUnknown: false,
};

export function combineHazards(a: Hazards, b: Hazards): Hazards {
  if (a === NO_HAZARDS) return b;
  return {
    fire: a.fire || b.fire,
    wind: a.wind || b.wind,
    rain: a.rain || b.rain,
    ice: a.ice || b.ice,
    armed: a.armed || b.armed,
    weatherUnknown: a.weatherUnknown || b.weatherUnknown,
  };
}

interface Watched {
  object: StateObject<HazardState, HazardEvent>;
  holdMs: number;
  lostMs: number | undefined;
}

export interface HazardWatchParts {
  objects: StateObjects;
  /** Names this set of sensors in the store. */
  id: string;
  source: string;
  safety: Safety;
  onChange(): void;
}

/** Turns the readings of one set of sensors into hazards with hold times. */
export class HazardWatch {
  hazards = NO_HAZARDS;
  private readonly watched: Record<'fire' | 'armed' | 'wind' | 'rain' | 'wet' | 'ice', Watched>;
  private isObserving = false;
  private hasChanged = false;

  constructor(private readonly parts: HazardWatchParts) {
    const watch = (name: string, holdMs: number, lostMs?: number): Watched => {
      const object = parts.objects.open(hazardClass, `${parts.id}/${name}`, () => this.noteChange());
      return { object, holdMs, lostMs };
    };
    const weatherHoldMs = parts.safety.holdMinutes * MINUTE_MS;
    this.watched = {
      fire: watch('fire', 0),
      armed: watch('armed', 0),
      wind: watch('wind', weatherHoldMs, LOST_WEATHER_MS),
      rain: watch('rain', weatherHoldMs, LOST_WEATHER_MS),
      wet: watch('wet', ICE_HOLD_MS, ICE_HOLD_MS),
      ice: watch('ice', ICE_HOLD_MS, LOST_WEATHER_MS),
    };
    this.isObserving = true;
    for (const { object } of Object.values(this.watched))
      object.send({ type: 'start', source: parts.source });
    this.isObserving = false;
    this.hazards = this.summarise();
  }

  /** While `isStarting`, a missing value is not yet a silence. */
  observe(air: Sample, isStarting: boolean): void {
    const { watched, parts } = this;
    const exceeds = (value: number | undefined, limit: number): boolean | undefined =>
      value === undefined ? undefined : value > limit;
    // One change is reported for the whole sample, so that no room decides on half of it.
    this.isObserving = true;
    this.signal(watched.fire, exceeds(air.fire, 0), isStarting);
    this.signal(watched.armed, exceeds(air.armed, 0), isStarting);
    this.signal(watched.wind, exceeds(air.wind, parts.safety.windMetresPerSecond), isStarting);
    this.signal(watched.rain, exceeds(air.rain, 0), isStarting);
    if (parts.safety.iceLockout) {
      this.signal(watched.wet, exceeds(air.rain, 0), isStarting);
      this.signal(watched.ice, this.isIcing(air.temperature), isStarting);
    }
    this.isObserving = false;
    if (this.hasChanged) this.noteChange();
  }

  private isIcing(temperatureC: number | undefined): boolean | undefined {
    const { wet, ice } = this.watched;
    if (temperatureC === undefined || wet.object.state.phase === 'unwired') return undefined;
    if (isEngaged(ice.object.state.phase)) return temperatureC <= THAWING_C;
    return temperatureC < ICING_C && isEngaged(wet.object.state.phase);
  }

  private signal({ object, holdMs, lostMs }: Watched, isOn: boolean | undefined, isStarting: boolean): void {
    const { phase } = object.state;
    if (isOn === undefined) {
      if (!isStarting && (phase === 'on' || phase === 'off'))
        object.send({ type: 'silence', holdMs: lostMs });
      return;
    }
    if (phase === (isOn ? 'on' : 'off')) return;
    const { source } = this.parts;
    object.send(isOn ? { type: 'on', source } : { type: 'off', source, holdMs });
  }

  private noteChange(): void {
    this.hasChanged = this.isObserving;
    if (this.isObserving) return;
    this.hazards = this.summarise();
    this.parts.onChange();
  }

  private summarise(): Hazards {
    const { fire, wind, rain, ice, armed } = this.watched;
    const isOn = ({ object }: Watched): boolean => isEngaged(object.state.phase);
    const isSilent = ({ object }: Watched): boolean => ['lost', 'unknown'].includes(object.state.phase);
    const hazards = {
      fire: isOn(fire),
      wind: isOn(wind),
      rain: isOn(rain),
      ice: this.parts.safety.iceLockout && isOn(ice),
      armed: isOn(armed),
      weatherUnknown: isSilent(wind) || isSilent(rain),
    };
    return Object.values(hazards).includes(true) ? hazards : NO_HAZARDS;
  }
}
