import { type AiringMemory, air, initialAiring } from './airing.ts';
import { findCap, findLock, isFrosty } from './authority.ts';
import { type Conditions, type Mode, percent, type Settings, type Wish } from './conditions.ts';
import { type HeatingMemory, heat, INITIAL_HEATING } from './heating.ts';

/** What the law carries from one decision to the next. It holds no mode. */
export interface Memory {
  airing: AiringMemory;
  heating: HeatingMemory;
  frost: boolean;
}

export interface Decision {
  /** `undefined` means that the window must not be driven at all. */
  window: number | undefined;
  heating: number;
  mode: Mode;
  reason: string;
  memory: Memory;
}

interface WindowRuling {
  level: number | undefined;
  why: string;
  authority: 'safety' | 'override' | undefined;
}

/** `opening` is where the window was left, so that a restart does not move it. */
export function initialMemory(opening: number): Memory {
  return { airing: initialAiring(opening), heating: INITIAL_HEATING, frost: false };
}

/**
 * The control law. It is pure, and works every output out afresh. Authority, highest first: fire input,
 * service lock, weather and frost, security, occupant, air, comfort, energy.
 */
export function decide(settings: Settings, conditions: Conditions, memory: Memory): Decision {
  const frost = isFrosty(settings, conditions, memory.frost);
  const airing = air(settings.comfort, conditions, memory.airing);
  const comfortHeat = heat(settings.comfort, conditions, memory.heating);

  const window = ruleOnWindow(settings, conditions, frost, airing);
  const heating = settings.hasHeating ? ruleOnHeating(conditions, frost, comfortHeat) : undefined;
  const isSafety = frost || conditions.hazards.fire || window?.authority === 'safety';
  return {
    window: window?.level,
    heating: heating?.level ?? 0,
    mode: isSafety ? 'safety' : (window?.authority ?? (isBlind(settings, conditions) ? 'fallback' : 'auto')),
    reason: sentence(window?.why, heating?.why),
    memory: { airing: airing.memory, heating: comfortHeat.memory, frost },
  };
}

function ruleOnWindow(
  settings: Settings,
  conditions: Conditions,
  frost: boolean,
  airing: Wish,
): WindowRuling | undefined {
  if (!settings.window) return undefined;
  const lock = findLock(settings, conditions);
  if (lock) return { level: undefined, why: lock, authority: 'safety' };

  const { maxOpening, rainGap } = settings.window;
  const { overrideOpening } = conditions;
  const asked = overrideOpening ?? airing.level;
  const level = Math.min(asked, maxOpening);
  const cap = findCap(rainGap, conditions, frost, level);
  if (cap) return { level: Math.min(level, cap.level), why: cap.why, authority: 'safety' };

  const limitNote = level < asked ? `, but its limit is ${percent(level)}` : '';
  if (overrideOpening === undefined) return { level, why: airing.why + limitNote, authority: undefined };
  const why = `Someone asked for the window ${asked === 0 ? 'shut' : `${percent(asked)} open`}${limitNote}`;
  return { level, why, authority: 'override' };
}

function ruleOnHeating({ hazards }: Conditions, frost: boolean, comfortHeat: Wish): Wish {
  if (hazards.fire) return { level: 0, why: 'the heating is off for the fire input' };
  return frost ? { level: 1, why: 'the heating is full on against frost' } : comfortHeat;
}

function isBlind({ window, hasHeating }: Settings, { co2Ppm, temperatureC }: Conditions): boolean {
  const lacksCo2 = co2Ppm === undefined;
  const lacksTemperature = temperatureC === undefined;
  return (lacksCo2 && (window !== undefined || lacksTemperature)) || (lacksTemperature && hasHeating);
}

function sentence(windowClause: string | undefined, heatingClause: string | undefined): string {
  if (heatingClause === undefined) return `${windowClause ?? 'The room has no window or heating to drive'}.`;
  if (windowClause !== undefined) return `${windowClause}; ${heatingClause}.`;
  return `${heatingClause.charAt(0).toUpperCase()}${heatingClause.slice(1)}.`;
}
