import { InputError } from '../../common/errors.ts';
import { suggest } from '../../common/options.ts';
import { statePayload, timeOrNull } from '../../hub/payloads.ts';
import { preferencesText } from '../../language/render.ts';
import type { WordedState } from '../../room/room-state.ts';
import { callService } from '../../rpc/client.ts';
import { OUTDOOR, type SensorStatus, type Status } from '../../rpc/service-requests.ts';
import { DAY_MS, isoTime, MINUTE_MS } from '../../time/clock.ts';
import { calibrationJson, describeCalibration } from '../commission/calibrate.ts';
import { describeSample, roomCells } from '../describe-sample.ts';
import { printJson, table } from '../terminal.ts';

/** These are shown only where some room has them. */
const EXTRA_COLUMNS = [
  ['airUnit', 'Unit'],
  ['shade', 'Shade'],
] as const;

export async function status(
  room: string | undefined,
  options: { data: string; json?: boolean },
): Promise<void> {
  const whole = await callService<Status>(options.data, { kind: 'status' });
  const shown = room === undefined ? whole : narrowed(whole, room);
  if (options.json) return printJson(statusJson(shown));
  const sensors = room === undefined ? [] : sensorLines(shown);
  console.log([...roomLines(shown), ...sensors, ...gatewayLines(shown)].join('\n'));
}

function narrowed(whole: Status, room: string): Status {
  const places = [...Object.keys(whole.rooms), OUTDOOR];
  if (!places.includes(room))
    throw new InputError(`There is no room named ${room}. ${suggest(room, places)}`);
  return {
    ...whole,
    rooms: Object.fromEntries(Object.entries(whole.rooms).filter(([name]) => name === room)),
    sensors: Object.fromEntries(
      Object.entries(whole.sensors).filter(([label]) => label.startsWith(`${room}/`)),
    ),
  };
}

function statusJson(status: Status): object {
  const { wallMs, isBrokerConnected, storageFault, awayUntilWallMs, rooms, sensors } = status;
  return {
    time: isoTime(wallMs),
    brokerConnected: isBrokerConnected,
    storageFault,
    awayUntil: timeOrNull(awayUntilWallMs),
    rooms: Object.fromEntries(Object.entries(rooms).map(([name, state]) => [name, statePayload(state)])),
    sensors: Object.fromEntries(
      Object.entries(sensors).map(([label, sensor]) => [
        label,
        { ...sensor, calibrations: sensor.calibrations.map(calibrationJson) },
      ]),
    ),
  };
}

function roomLines({ rooms, wallMs }: Status): string[] {
  const states = Object.entries(rooms);
  if (states.length === 0) return [];
  const extras = EXTRA_COLUMNS.filter(([key]) => states.some(([, state]) => state[key] !== undefined));
  const rows = states.map(([name, state]) => [
    name,
    ...roomCells(state, state.window, state.heating, state.fan, ...extras.map(([key]) => state[key] ?? null)),
    describeMode(state, wallMs),
    state.reason,
  ]);
  const alarms = states.flatMap(([name, state]) =>
    state.alarms.map(({ message }) => `Alarm in ${name}: ${message}`),
  );
  return [
    ...table(
      [
        ['Room', 'ppm', '°C', 'Window', 'Heat', 'Fan', ...extras.map(([, title]) => title), 'Mode', 'Why'],
        ...rows,
      ],
      true,
    ),
    ...states.flatMap(([name, { preferences }]) =>
      preferences ? `${name}: ${preferencesText(preferences)}` : [],
    ),
    ...alarms,
  ];
}

function describeMode(
  {
    mode,
    locked,
    overrideUntilWallMs,
    heatUntilWallMs,
    shadeUntilWallMs = 0,
    boostUntilWallMs = 0,
  }: WordedState,
  wallMs: number,
): string {
  if (locked) return 'locked';
  if (mode !== 'override') return mode;
  const untilWallMs = Math.max(
    overrideUntilWallMs ?? wallMs,
    heatUntilWallMs ?? wallMs,
    shadeUntilWallMs,
    boostUntilWallMs,
  );
  return `override, ${Math.ceil((untilWallMs - wallMs) / MINUTE_MS)} min left`;
}

function sensorLines({ sensors }: Status): string[] {
  const describe = ({ sample, ageSeconds, fault, calibrations }: SensorStatus): string[] => [
    sample ? `${describeSample(sample)}, ${ageSeconds} s ago` : 'no reading yet',
    ...calibrations.slice(-1).map(describeCalibration),
    ...(fault === null ? [] : [fault]),
  ];
  return Object.entries(sensors).map(([label, sensor]) => `Sensor ${label}: ${describe(sensor).join('; ')}`);
}

function gatewayLines({ wallMs, isBrokerConnected, awayUntilWallMs }: Status): string[] {
  const awayDays = awayUntilWallMs === null ? 0 : Math.ceil((awayUntilWallMs - wallMs) / DAY_MS);
  return [
    ...(awayDays > 0 ? [`The building is away for ${awayDays} more day(s).`] : []),
    ...(isBrokerConnected ? [] : ['There is no link to the broker. Control goes on, and history is kept.']),
  ];
}
