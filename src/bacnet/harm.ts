import type { BmsCommands } from '../control/conditions.ts';
import type { AlarmCode } from '../language/codes.ts';
import type { Room } from '../room/room.ts';
import { type Clock, MINUTE_MS } from '../time/clock.ts';

/** A command gets this long to mend a room that is already bad. A room in use may go unmeasured for as long. */
const GRACE_MS = 15 * MINUTE_MS;
/** A shade's command is never set aside, since it may be up for somebody's work outside. */
const HARMFUL_KINDS = ['window', 'heatToC', 'boost'] as const;

type Kind = keyof BmsCommands;

export function hasAlarm({ state }: Room, code: AlarmCode): boolean {
  return state?.alarms.some((alarm) => alarm.code === code) ?? false;
}

export function isOverriddenByHand({ overrides }: Room, kind: Kind): boolean {
  const { override, heatToC, shade, isBoosted } = overrides.state;
  return Boolean({ window: override, heatToC, shade: typeof shade === 'number', boost: isBoosted }[kind]);
}

/** An occupant's override runs out, but a BMS's command holds for ever. This finds those that a room suffers under. */
export class HarmWatch {
  private readonly sinceMs = new WeakMap<Room, Map<Kind | 'unmeasured', number>>();

  constructor(private readonly clock: Clock) {}

  /** Call it at each decision of a room that has, or has just had, a command. */
  causesIn(room: Room): Kind[] {
    const commands = room.overrides.bms?.commands ?? {};
    return HARMFUL_KINDS.filter((kind) => {
      const value = commands[kind];
      const isHarmful = this.wouldHarm(room, kind, value ?? Number.NaN);
      const hasHadItsTime = this.hasLasted(room, kind, value !== undefined);
      return hasHadItsTime && isHarmful && !room.isHeldStill && !isOverriddenByHand(room, kind);
    });
  }

  /** Whether the room is bad now in a way that this command would keep up. A silent sensor counts as bad. */
  wouldHarm(room: Room, kind: Kind, value: number): boolean {
    const { state, comfort, settings } = room;
    const has = (code: AlarmCode): boolean => hasAlarm(room, code);
    const isSilent = has('co2-missing') || has('temperature-missing');
    const isUnmeasured = this.hasLasted(room, 'unmeasured', isSilent && room.isInUse);
    const isStale = has('air-stale') || (isUnmeasured && has('co2-missing'));
    const isCold = has('too-cold') || has('frost') || (isUnmeasured && has('temperature-missing'));
    const isHot = has('too-hot');
    if (kind === 'heatToC') return value < comfort.heatToC ? isCold : value > comfort.heatToC && isHot;
    if (kind !== 'window') return kind === 'boost' && value > 0 && isCold;
    // Safety may be what keeps the window from opening, and then the command is not to blame.
    const opening = state?.mode === 'safety' ? Math.min(value, state.window ?? 0) : value;
    const isNarrow = opening === value && value < (settings.window?.maxOpening ?? 1);
    return (opening > 0 && isCold) || (isNarrow && (isStale || isHot));
  }

  private hasLasted(room: Room, what: Kind | 'unmeasured', holds: boolean): boolean {
    const nowMs = this.clock.monotonicMs();
    const times = this.sinceMs.get(room) ?? new Map<Kind | 'unmeasured', number>();
    const sinceMs = times.get(what) ?? nowMs;
    this.sinceMs.set(room, times);
    if (holds) times.set(what, sinceMs);
    else times.delete(what);
    return holds && nowMs - sinceMs >= GRACE_MS;
  }
}
