import type { BmsCommands } from '../control/conditions.ts';
import type { AlarmCode } from '../language/codes.ts';
import type { Room } from '../room/room.ts';
import { MINUTE_MS } from '../time/clock.ts';

/** A room in use whose sensor is silent cannot show that it suffers, so it is trusted to a command only this long. */
const MAX_UNMEASURED_MS = 15 * MINUTE_MS;

type Kind = keyof BmsCommands;

export function isOverriddenByHand({ overrides }: Room, kind: Kind): boolean {
  const { override, heatToC, shade, isBoosted } = overrides.state;
  return Boolean({ window: override, heatToC, shade: typeof shade === 'number', boost: isBoosted }[kind]);
}

/** An occupant's override runs out, but a BMS's command holds for ever. This finds those that a room suffers under. */
export class HarmWatch {
  private readonly unmeasuredSinceMs = new WeakMap<Room, number>();

  causesIn(room: Room, nowMs: number): Kind[] {
    const { state, comfort, settings, overrides } = room;
    if (!state || room.isHeldStill) return [];
    const has = (code: AlarmCode): boolean => state.alarms.some((alarm) => alarm.code === code);
    const isUnmeasured = this.isLongUnmeasured(room, has('co2-missing') || has('temperature-missing'), nowMs);
    const mayBeStale = has('air-stale') || (isUnmeasured && has('co2-missing'));
    const mayBeCold = has('too-cold') || has('frost') || (isUnmeasured && has('temperature-missing'));
    const isHot = has('too-hot');

    const { window, heatToC = comfort.heatToC, boost } = overrides.bms?.commands ?? {};
    // A command to open wider than safety allows is not what holds the window.
    const holdsWindow = window !== undefined && (state.mode !== 'safety' || window <= (state.window ?? 0));
    const isTooNarrow = holdsWindow && window < (settings.window?.maxOpening ?? 1) && (mayBeStale || isHot);
    const isTooWide = Boolean(window && state.window) && mayBeCold;
    const causes: Kind[] = [];
    if (isTooNarrow || isTooWide) causes.push('window');
    if (heatToC < comfort.heatToC ? mayBeCold : heatToC > comfort.heatToC && isHot) causes.push('heatToC');
    if (boost && mayBeCold) causes.push('boost');
    return causes.filter((kind) => !isOverriddenByHand(room, kind));
  }

  private isLongUnmeasured(room: Room, isSilent: boolean, nowMs: number): boolean {
    const sinceMs = this.unmeasuredSinceMs.get(room) ?? nowMs;
    const isUnmeasured = isSilent && room.isInUse;
    if (isUnmeasured) this.unmeasuredSinceMs.set(room, sinceMs);
    else this.unmeasuredSinceMs.delete(room);
    return isUnmeasured && nowMs - sinceMs >= MAX_UNMEASURED_MS;
  }
}
