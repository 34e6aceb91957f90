import { isDeepStrictEqual } from 'node:util';
import type { Hazards } from '../control/conditions.ts';
import type { SensorOptions } from '../drivers/options.ts';
import { isOnlyBattery, type Quantity, type Sample } from '../drivers/sample.ts';
import { isExpected, mayGive, sourceOf } from '../drivers/sources.ts';
import type { StateObject } from '../store/state-objects.ts';
import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';
import {
  HAZARD_QUANTITIES,
  type HazardEvent,
  type HazardName,
  type HazardState,
  hazardClass,
  hazardIdPrefix,
  isEngaged,
  windHazardName,
} from './hazard-class.ts';

/** How long bad weather is assumed to last once its sensor falls silent. */
const LOST_WEATHER_MS = 6 * HOUR_MS;
/** Rain can freeze for this long after it falls, and ice takes as long to thaw. */
const ICE_HOLD_MS = 5 * HOUR_MS;
const ICING_C = 2;
const THAWING_C = 5;
const WEATHER = ['wind', 'windAlarm', 'rain'] as const;

export const NO_HAZARDS: Hazards = {
  fire: false,
  wind: false,
  windOverMetresPerSecond: 0,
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
    windOverMetresPerSecond: Math.max(a.windOverMetresPerSecond, b.windOverMetresPerSecond),
    rain: a.rain || b.rain,
    ice: a.ice || b.ice,
    armed: a.armed || b.armed,
    weatherUnknown: a.weatherUnknown || b.weatherUnknown,
  };
}

interface Watched {
  object: StateObject<HazardState, HazardEvent>;
  quantity: Quantity;
  source: string;
  holdMs: number;
  lostMs: number | undefined;
  staleAtMs: number;
  /** The site file says that the sensor gives it, so it is missed even if it has never come. */
  isExpected: boolean;
}

export interface HazardWatchParts {
  context: RoomContext;
  /** An outdoor sensor has no room. */
  room: string | undefined;
  name: string;
  options: SensorOptions;
  /** The wind limits of windows and shades that have their own. */
  windLimits: readonly number[];
  /** A first reading is overdue after this time. */
  staleAtMs: number;
  onChange(): void;
}

/** Turns one sensor's readings into hazards with hold times. Each sensor has its own, so none clears another's. */
export class HazardWatch {
  hazards = NO_HAZARDS;
  private readonly watched: Record<HazardName, Watched>;
  /** The site's wind limit is among them. */
  private readonly winds: [limitMetresPerSecond: number, Watched][];
  private readonly all: Watched[];
  /** Only its first message tells what an outdoor MQTT sensor gives. Until then it is taken to give weather. */
  private readonly firstMessage: Watched | undefined;
  private isObserving = true;
  private hasChanged = false;

  constructor(private readonly parts: HazardWatchParts) {
    const { context, room, options, staleAtMs } = parts;
    const { objects, safety } = context;
    const prefix = hazardIdPrefix(room, parts.name);
    const open = (name: string, quantity: Quantity, holdMs: number, lostMs?: number): Watched => {
      const object = objects.open(hazardClass, prefix + name, () => this.noteChange());
      const source = sourceOf(options, quantity);
      object.send({ type: 'start', source });
      return {
        object,
        quantity,
        source,
        holdMs,
        lostMs,
        staleAtMs,
        isExpected: isExpected(options, quantity),
      };
    };
    const watch = (name: HazardName, holdMs: number, lostMs?: number): Watched =>
      open(name, HAZARD_QUANTITIES[name], holdMs, lostMs);
    const weatherHoldMs = safety.holdMinutes * MINUTE_MS;
    this.watched = {
      fire: watch('fire', 0),
      armed: watch('armed', 0),
      wind: watch('wind', weatherHoldMs, LOST_WEATHER_MS),
      gale: watch('gale', weatherHoldMs, LOST_WEATHER_MS),
      rain: watch('rain', weatherHoldMs, LOST_WEATHER_MS),
      wet: watch('wet', ICE_HOLD_MS, ICE_HOLD_MS),
      ice: watch('ice', ICE_HOLD_MS, LOST_WEATHER_MS),
    };
    const ownWinds = parts.windLimits.map((limit): [number, Watched] => [
      limit,
      open(windHazardName(limit), 'wind', weatherHoldMs, LOST_WEATHER_MS),
    ]);
    this.winds = [[safety.windMetresPerSecond, this.watched.wind], ...ownWinds];
    this.all = [...Object.values(this.watched), ...ownWinds.map(([, watched]) => watched)];
    const weather =
      room === undefined &&
      options.driver === 'mqtt' &&
      WEATHER.find((quantity) => mayGive(options, quantity));
    this.firstMessage = weather ? open('first-message', weather, 0) : undefined;
    this.isObserving = false;
    this.hasChanged = false;
    this.hazards = this.summarise();
  }

  /** `temperatureC` may be another sensor's. */
  hear(sample: Sample, temperatureC: number | undefined, staleAtMs: number): void {
    const { fire, armed, wind, windAlarm, rain } = sample;
    const { watched } = this;
    const { safety } = this.parts.context;
    // One change is reported for the whole sample, so that no room decides on half of it.
    this.isObserving = true;
    if (this.firstMessage && !isOnlyBattery(sample)) this.signal(this.firstMessage, false, staleAtMs);
    if (fire !== undefined) this.signal(watched.fire, fire > 0, staleAtMs);
    if (armed !== undefined) this.signal(watched.armed, armed > 0, staleAtMs);
    if (wind !== undefined)
      for (const [limit, each] of this.winds) this.signal(each, wind > limit, staleAtMs);
    if (windAlarm !== undefined) this.signal(watched.gale, windAlarm > 0, staleAtMs);
    if (rain !== undefined) this.signal(watched.rain, rain > 0, staleAtMs);
    if (rain !== undefined && safety.iceLockout) {
      this.signal(watched.wet, rain > 0, staleAtMs);
      if (temperatureC !== undefined) this.signal(watched.ice, this.isIcing(temperatureC), staleAtMs);
    }
    this.isObserving = false;
    if (this.hasChanged) this.noteChange();
  }

  /** The driver can no longer vouch for these, so they count as silent at once. */
  lose(quantities: readonly Quantity[]): void {
    for (const { object, quantity, source, lostMs } of this.all)
      if (quantities.includes(quantity)) object.send({ type: 'silence', source, holdMs: lostMs });
  }

  checkForSilence(nowMs: number): void {
    for (const { object, source, staleAtMs, lostMs, isExpected } of this.all) {
      const { phase } = object.state;
      if (nowMs > staleAtMs && (phase === 'on' || phase === 'off' || (phase === 'unwired' && isExpected)))
        object.send({ type: 'silence', source, holdMs: lostMs });
    }
    const { firstMessage: first } = this;
    if (first?.object.state.phase === 'unwired' && nowMs > first.staleAtMs)
      first.object.send({ type: 'silence', source: first.source, holdMs: undefined });
  }

  private isIcing(temperatureC: number): boolean {
    const { wet, ice } = this.watched;
    if (isEngaged(ice.object.state.phase)) return temperatureC <= THAWING_C;
    return temperatureC < ICING_C && isEngaged(wet.object.state.phase);
  }

  private signal(watched: Watched, isOn: boolean, staleAtMs: number): void {
    const { object, source, holdMs } = watched;
    watched.staleAtMs = staleAtMs;
    if (object.state.phase !== (isOn ? 'on' : 'off'))
      object.send(isOn ? { type: 'on', source } : { type: 'off', source, holdMs });
  }

  private noteChange(): void {
    this.hasChanged = this.isObserving;
    if (this.isObserving) return;
    const before = this.hazards;
    this.hazards = this.summarise();
    this.parts.onChange();
    // A panel may tell of a fire only once, so a power cut before the next cycle must not lose it.
    if (!isDeepStrictEqual(before, this.hazards)) this.parts.context.store.commitSoon();
  }

  private summarise(): Hazards {
    const { fire, wind, gale, rain, ice, armed } = this.watched;
    const isOn = ({ object }: Watched): boolean => isEngaged(object.state.phase);
    const isSilent = ({ object }: Watched): boolean => ['lost', 'unknown'].includes(object.state.phase);
    // A named wind alarm stands in for a wind speed that the site file does not ask for.
    const weather = [gale, rain, this.firstMessage, gale.isExpected && !wind.isExpected ? undefined : wind];
    const passedLimits = this.winds.map(([limit, watched]) => (isOn(watched) ? limit : 0));
    const hazards = {
      fire: isOn(fire),
      wind: isOn(wind) || isOn(gale),
      windOverMetresPerSecond: isOn(gale) ? Number.POSITIVE_INFINITY : Math.max(...passedLimits),
      rain: isOn(rain),
      ice: this.parts.context.safety.iceLockout && isOn(ice),
      armed: isOn(armed),
      weatherUnknown: weather.some((watched) => watched && isSilent(watched)),
    };
    return Object.values(hazards).some(Boolean) ? hazards : NO_HAZARDS;
  }
}
