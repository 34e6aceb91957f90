import type { Mode } from '../control/conditions.ts';
import type { CommandId } from '../gateway/command.ts';
import type { CycleRecord } from '../gateway/gateway.ts';
import type { Alarm, Change, RoomCycle, RoomState } from '../room/room-state.ts';
import { isoTime } from '../time/clock.ts';

export interface StatePayload {
  time: string;
  co2: number | null;
  temperature: number | null;
  humidity: number | null;
  window: number | null;
  heating: number | null;
  mode: Mode;
  reason: string;
  alarms: readonly Alarm[];
  overrideUntil: string | null;
}

export interface HistoryPayload extends StatePayload {
  id: string;
  sequence: number;
  path: string[];
  changes: (Omit<Change, 'wallMs'> & { time: string })[];
}

export type ResultPayload = { id: CommandId | null } & ({ ok: true } | { ok: false; error: string });

export function statePayload(state: RoomState): StatePayload {
  const { wallMs, co2, temperature, humidity, window, heating, mode, reason, alarms, overrideUntilWallMs } =
    state;
  const overrideUntil = overrideUntilWallMs === null ? null : isoTime(overrideUntilWallMs);
  return {
    time: isoTime(wallMs),
    co2,
    temperature,
    humidity,
    window,
    heating,
    mode,
    reason,
    alarms,
    overrideUntil,
  };
}

export function historyPayload(sequence: number, cycle: CycleRecord, entry: RoomCycle): HistoryPayload {
  return {
    id: `${cycle.run}-${cycle.number}-${entry.room}`,
    sequence,
    ...statePayload(entry.state),
    path: entry.path,
    changes: entry.changes.map(({ wallMs, ...change }) => ({ time: isoTime(wallMs), ...change })),
  };
}
