import type { CommandAnswer, CommandId } from '../gateway/command.ts';
import type { WordedCycle } from '../history/cycle-record.ts';
import type { AirUnitStatus } from '../plant/air-unit.ts';
import type { BuildingState } from '../plant/building-state.ts';
import type { Plant } from '../plant/plant.ts';
import type { OutputChange, WordedState } from '../room/room-state.ts';
import { isoTime } from '../time/clock.ts';

export interface StatePayload extends Omit<WordedState, 'wallMs' | `${string}UntilWallMs`> {
  time: string;
  overrideUntil: string | null;
  heatUntil: string | null;
  quietUntil: string | null;
  shadeUntil?: string | undefined;
  boostUntil?: string | undefined;
  awayUntil?: string | undefined;
  presenceUntil?: string | undefined;
}

export interface HistoryPayload extends StatePayload {
  id: string;
  sequence: number;
  path: string[];
  changes: (Omit<OutputChange<string>, 'wallMs'> & { time: string })[];
}

export interface BuildingPayload {
  time: string;
  away: boolean;
  awayUntil: string | null;
  /** Rooms whose heating is on. */
  roomsHeating: number;
  boilerDemand: boolean;
  /** It is absent from a site with none. */
  airUnits?: Record<string, AirUnitStatus>;
}

export type ResultPayload = { id: CommandId | null } & (
  | ({ ok: true } & CommandAnswer)
  | { ok: false; error: string }
);

export function timeOrNull(wallMs: number | null | undefined): string | null {
  return typeof wallMs === 'number' ? isoTime(wallMs) : null;
}

export function statePayload(state: WordedState): StatePayload {
  return {
    time: isoTime(state.wallMs),
    co2: state.co2,
    temperature: state.temperature,
    humidity: state.humidity,
    window: state.window,
    heating: state.heating,
    fan: state.fan,
    shade: state.shade,
    airUnit: state.airUnit,
    bypass: state.bypass,
    mode: state.mode,
    reason: state.reason,
    alarms: state.alarms,
    heatToC: state.heatToC,
    quiet: state.quiet,
    locked: state.locked,
    windowOpen: state.windowOpen,
    advice: state.advice,
    preferences: state.preferences ?? null,
    overrideUntil: timeOrNull(state.overrideUntilWallMs),
    heatUntil: timeOrNull(state.heatUntilWallMs),
    quietUntil: timeOrNull(state.quietUntilWallMs),
    shadeUntil: timeOrNull(state.shadeUntilWallMs) ?? undefined,
    boostUntil: timeOrNull(state.boostUntilWallMs) ?? undefined,
    awayUntil: timeOrNull(state.awayUntilWallMs) ?? undefined,
    presence: state.presence,
    presenceUntil: timeOrNull(state.presenceUntilWallMs) ?? undefined,
  };
}

export function buildingPayload(
  { awayUntilWallMs }: BuildingState,
  { boiler: { roomsHeating, hasDemand }, airUnits }: Plant,
  wallMs: number,
): BuildingPayload {
  const awayUntil = timeOrNull(awayUntilWallMs);
  const units = [...airUnits].map(([name, unit]) => [name, unit.status]);
  return {
    time: isoTime(wallMs),
    away: awayUntil !== null,
    awayUntil,
    roomsHeating,
    boilerDemand: hasDemand,
    airUnits: units.length > 0 ? Object.fromEntries(units) : undefined,
  };
}

export function historyPayload(
  sequence: number,
  cycle: WordedCycle,
  entry: WordedCycle['rooms'][number],
): HistoryPayload {
  return {
    id: `${cycle.run}-${cycle.number}-${entry.room}`,
    sequence,
    ...statePayload(entry.state),
    path: entry.path,
    changes: entry.changes.map(({ wallMs, ...change }) => ({ time: isoTime(wallMs), ...change })),
  };
}
