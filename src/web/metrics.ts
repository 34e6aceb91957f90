import { TARGET_ROLES } from '../actuators/roles.ts';
import type { RoomState } from '../room/room-state.ts';
import { SECOND_MS } from '../time/clock.ts';
import type { WebParts } from './listener.ts';
import { mapPaced } from './pace.ts';

/** The labels besides `room`, and the value. An unknown value has no sample. */
type Samples = [labels: string, value: number | null][];
type RoomGauge = [name: string, help: string, read: (state: RoomState) => Samples];

const one = (value: number | null = null): Samples => [['', value]];

const ROOM_GAUGES: RoomGauge[] = [
  ['co2_ppm', 'CO2 in the room.', ({ co2 }) => one(co2)],
  ['temperature_celsius', "The room's temperature.", ({ temperature }) => one(temperature)],
  ['humidity_percent', 'Relative humidity.', ({ humidity }) => one(humidity)],
  ...TARGET_ROLES.map(
    (role): RoomGauge => [`${role}_ratio`, `The ${role}'s target, 0 to 1.`, (state) => one(state[role])],
  ),
  ['air_unit_ratio', "The speed of the room's air unit, 0 to 1.", ({ airUnit }) => one(airUnit)],
  [
    'bypass',
    "1 while its air unit's bypass is open.",
    ({ bypass }) => one(bypass === undefined ? null : Number(bypass)),
  ],
  ['decision_timestamp_seconds', 'When the room last decided.', ({ wallMs }) => one(wallMs / SECOND_MS)],
  ['mode', '1 for the mode in force.', ({ mode }) => [[`,${label('mode', mode)}`, 1]]],
  [
    'alarm',
    '1 for each kind of alarm that is raised.',
    ({ alarms }) =>
      [...new Set(alarms.map(({ code }) => code))].map((code) => [`,${label('code', code)}`, 1]),
  ],
];

/** Names hold no control characters, so JSON's escapes are the format's. */
function label(name: string, value: string): string {
  return `${name}=${JSON.stringify(value)}`;
}

function gauge(name: string, help: string, samples: string): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} gauge\n${samples}`;
}

/** Answers in Prometheus's text format. */
export async function metrics({ gateway }: WebParts, isControlling: boolean): Promise<string> {
  const plain: [string, string, number][] = [
    ['casement_controlling', '1 while the rooms are deciding.', Number(isControlling)],
    ['casement_storage_fault', '1 while history cannot be saved.', Number(gateway.store.fault !== undefined)],
    ['process_resident_memory_bytes', 'Resident memory.', process.memoryUsage.rss()],
  ];
  const families = plain.map(([name, help, value]) => gauge(name, help, `${name} ${value}\n`));
  for (const [suffix, help, read] of ROOM_GAUGES) {
    const name = `casement_room_${suffix}`;
    const lines = await mapPaced(gateway.roomNames, (room) => {
      const state = gateway.stateOf(room);
      return (state ? read(state) : [])
        .map(([labels, value]) =>
          value === null ? '' : `${name}{${label('room', room)}${labels}} ${value}\n`,
        )
        .join('');
    });
    families.push(gauge(name, help, lines.join('')));
  }
  return families.join('');
}
