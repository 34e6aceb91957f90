import * as v from 'valibot';
import type { AlarmCode } from '../../language/codes.ts';
import type { RoomState } from '../../room/room-state.ts';
import type { Tool } from '../tool.ts';
import { amount, byName, listing, word, worstOption } from './listing.ts';

export interface RoomStatus extends Pick<RoomState, 'co2' | 'temperature' | 'window' | 'heating' | 'mode'> {
  gateway: string;
  room: string;
  alarms: AlarmCode[];
}

const NO_SUMS = {
  rooms: 0,
  inAlarm: 0,
  withCo2: 0,
  sumPpm: 0,
  withTemperature: 0,
  sumC: 0,
  open: 0,
  heating: 0,
};

const SUM_KEYS = Object.keys(NO_SUMS) as (keyof typeof NO_SUMS)[];

export interface FleetStatus {
  /** The sums cover every room, listed or not. */
  sums: typeof NO_SUMS;
  /** The worst room comes first. */
  rooms: RoomStatus[];
}

const argsSchema = v.optional(v.object({ worst: worstOption }), {});

const level = v.nullable(amount);
/** A newer gateway may have modes and alarms that are not known here. */
const statusSchema = v.object({
  sums: v.object(v.entriesFromList(SUM_KEYS, amount)),
  rooms: v.array(
    v.object({
      ...v.entriesFromList(['gateway', 'room', 'mode'], word),
      ...v.entriesFromList(['co2', 'temperature', 'window', 'heating'], level),
      alarms: v.array(word),
    }),
  ),
}) as v.GenericSchema<unknown, FleetStatus>;

export const statusTool: Tool<{ worst: number }, unknown, FleetStatus, FleetStatus> = {
  checkArguments: (given) => v.parse(argsSchema, given),
  checkCollated: listing(statusSchema),
  onTree(_, { name: gateway, rooms, args }) {
    const each = Object.entries(rooms).map(([room, { co2, temperature, window, heating, mode, alarms }]) =>
      statusOf({
        gateway,
        room,
        co2,
        temperature,
        window,
        heating,
        mode,
        alarms: alarms.map(({ code }) => code),
      }),
    );
    return merged(each, args.worst);
  },
  collateOnTree: (results, { args }) => merged(results, args.worst),
};

function statusOf(room: RoomStatus): FleetStatus {
  const sums = {
    rooms: 1,
    inAlarm: Number(room.alarms.length > 0),
    withCo2: Number(room.co2 !== null),
    sumPpm: room.co2 ?? 0,
    withTemperature: Number(room.temperature !== null),
    sumC: room.temperature ?? 0,
    open: Number(Boolean(room.window)),
    heating: Number(Boolean(room.heating)),
  };
  return { sums, rooms: [room] };
}

function merged(results: (FleetStatus | undefined)[], worst: number): FleetStatus {
  const statuses = results.filter((result) => result !== undefined);
  const sums = { ...NO_SUMS };
  for (const key of SUM_KEYS) {
    for (const status of statuses) sums[key] += status.sums[key];
  }
  const rooms = statuses.flatMap((status) => status.rooms);
  return { sums, rooms: rooms.sort(worseFirst).slice(0, worst) };
}

/** Puts fire first, then any other alarm, then the stalest air. */
function worseFirst(a: RoomStatus, b: RoomStatus): number {
  return urgencyOf(b) - urgencyOf(a) || (b.co2 ?? 0) - (a.co2 ?? 0) || byName(a, b);
}

function urgencyOf({ alarms }: RoomStatus): number {
  if (alarms.length === 0) return 0;
  return alarms.includes('fire') ? 2 : 1;
}
