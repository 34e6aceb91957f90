import type { Mode } from '../control/conditions.ts';
import type { Alarm } from '../language/codes.ts';
import type { StateClass, Step } from '../store/state-objects.ts';

export interface Override {
  opening: number;
}

/** The last outcome. The law never reads the mode back: it works it out afresh. */
export interface DecisionOutcome {
  mode: Mode;
  alarms: readonly Alarm[];
  /** It lets a restart leave the window where it is. */
  opening: number;
}

export interface RoomObjectState extends DecisionOutcome {
  override: Override | null;
  isQuiet: boolean;
  /** A temperature that someone has asked for, in place of the site file's. */
  heatToC?: number | null;
  /** Where someone has asked for the shade to be. */
  shade?: number | null;
  isBoosted?: boolean;
  /** The room is closed for some days, as the whole building can be. */
  isAway?: boolean;
  /** Whether people are there, on the word of a presence sensor or the like. */
  presence?: boolean | null;
  /** A service lock has no deadline: only the person who set it knows when it is safe to end. */
  isLocked?: boolean;
}

export type RoomEvent =
  | { type: 'override'; override: Override; durationMs: number }
  | { type: 'release' }
  /** With no duration, quiet ends. */
  | { type: 'quiet'; durationMs?: number }
  /** With no request, the last one ends. */
  | { type: 'heat'; request?: { heatToC: number; durationMs: number } }
  | { type: 'shade'; request?: { shade: number; durationMs: number } }
  /** With no duration, the boost ends. */
  | { type: 'boost'; durationMs?: number }
  /** With no duration, the room is in use again. */
  | { type: 'away'; durationMs?: number }
  | { type: 'presence'; request?: { presence: boolean; durationMs: number } }
  /** Whatever people have asked of a motor ends. */
  | { type: 'still' }
  | { type: 'lock'; isLocked: boolean }
  | { type: 'decided'; outcome: DecisionOutcome };

/** Whether people want something else of the room, as against its having noted an outcome. */
export function asksDifferently(a: RoomObjectState, b: RoomObjectState): boolean {
  return (
    a.override !== b.override ||
    a.heatToC !== b.heatToC ||
    a.shade !== b.shade ||
    a.isBoosted !== b.isBoosted ||
    a.isQuiet !== b.isQuiet ||
    a.isAway !== b.isAway ||
    a.presence !== b.presence ||
    a.isLocked !== b.isLocked
  );
}

/** The opening was the override's, and must not outlive it through a restart. */
function withoutOverride(state: RoomObjectState): Step<RoomObjectState, RoomEvent> | undefined {
  return state.override
    ? { state: { ...state, override: null, opening: 0 }, timers: { expiry: null } }
    : undefined;
}

/** Whether an override stands that could start a motor. */
export function asksOfMotors({ override, shade = null, isBoosted = false }: RoomObjectState): boolean {
  return override !== null || shade !== null || isBoosted;
}

function stilled(state: RoomObjectState): Step<RoomObjectState, RoomEvent> | undefined {
  if (!asksOfMotors(state)) return undefined;
  return {
    state: { ...(withoutOverride(state)?.state ?? state), shade: null, isBoosted: false },
    timers: { expiry: null, shadeEnd: null, boostEnd: null },
  };
}

export const roomClass: StateClass<RoomObjectState, RoomEvent> = {
  name: 'room',
  initial: { mode: 'fallback', alarms: [], opening: 0, override: null, isQuiet: false },
  step(state, event): Step<RoomObjectState, RoomEvent> | undefined {
    switch (event.type) {
      case 'override':
        // A command that came before the disk was read may meet a lock that was stored there.
        if (state.isLocked) return undefined;
        return {
          state: { ...state, override: event.override },
          timers: { expiry: { afterMs: event.durationMs, event: { type: 'release' } } },
        };
      case 'release':
        return withoutOverride(state);
      case 'quiet': {
        const { durationMs } = event;
        const quietEnd =
          durationMs === undefined ? null : ({ afterMs: durationMs, event: { type: 'quiet' } } as const);
        return { state: { ...state, isQuiet: quietEnd !== null }, timers: { quietEnd } };
      }
      case 'heat': {
        const { request } = event;
        const heatEnd = request ? ({ afterMs: request.durationMs, event: { type: 'heat' } } as const) : null;
        return { state: { ...state, heatToC: request?.heatToC ?? null }, timers: { heatEnd } };
      }
      case 'shade': {
        const request = state.isLocked ? undefined : event.request;
        const shadeEnd = request
          ? ({ afterMs: request.durationMs, event: { type: 'shade' } } as const)
          : null;
        return { state: { ...state, shade: request?.shade ?? null }, timers: { shadeEnd } };
      }
      case 'boost': {
        const afterMs = state.isLocked ? undefined : event.durationMs;
        const boostEnd = afterMs === undefined ? null : ({ afterMs, event: { type: 'boost' } } as const);
        return { state: { ...state, isBoosted: boostEnd !== null }, timers: { boostEnd } };
      }
      case 'away': {
        const { durationMs: afterMs } = event;
        const awayEnd = afterMs === undefined ? null : ({ afterMs, event: { type: 'away' } } as const);
        return { state: { ...state, isAway: awayEnd !== null }, timers: { awayEnd } };
      }
      case 'presence': {
        const { request } = event;
        const presenceEnd = request
          ? ({ afterMs: request.durationMs, event: { type: 'presence' } } as const)
          : null;
        return { state: { ...state, presence: request?.presence ?? null }, timers: { presenceEnd } };
      }
      case 'still':
        return stilled(state);
      case 'lock': {
        const next = { ...state, isLocked: event.isLocked };
        // An override that outlasted a lock would start a motor on whoever had just unlocked it.
        return (event.isLocked || state.isLocked ? stilled(next) : undefined) ?? { state: next };
      }
      case 'decided':
        return { state: { ...state, ...event.outcome } };
    }
  },
};
