import { EngineeringUnits, ObjectType } from '@bacnet-js/client';
import { Cover } from '../actuators/cover.ts';
import { SlowRelay } from '../actuators/slow-relay.ts';
import type { WindowDrive } from '../actuators/window-drive.ts';
import { airSuppliesOf } from '../config/air-unit-options.ts';
import { radiatorsOf } from '../config/room-options.ts';
import { type RoomOptions, type Sensors, type Site, windowsOf } from '../config/site.ts';
import type { BmsCommands, Mode } from '../control/conditions.ts';
import type { Quantity, Sample } from '../drivers/sample.ts';
import { isExpected, mayGive } from '../drivers/sources.ts';
import { ASKED_HEAT_RANGE_C } from '../gateway/command.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { AlarmCode } from '../language/codes.ts';
import { alarmText, reasonText } from '../language/render.ts';
import type { AirUnit } from '../plant/air-unit.ts';
import type { Room } from '../room/room.ts';
import type { SensorGroup } from '../room/sensor-group.ts';

/** It is `undefined` or `null` while it is unknown. */
export type PointValue = number | boolean | string | null | undefined;

export interface Unit {
  code: EngineeringUnits;
  symbol: string;
  /** A subscriber hears of a change of this much. */
  covIncrement: number;
}

const PPM: Unit = { code: EngineeringUnits.PARTS_PER_MILLION, symbol: 'ppm', covIncrement: 25 };
const CELSIUS: Unit = { code: EngineeringUnits.DEGREES_CELSIUS, symbol: '°C', covIncrement: 0.1 };
const HUMIDITY: Unit = { code: EngineeringUnits.PERCENT_RELATIVE_HUMIDITY, symbol: '%RH', covIncrement: 1 };
const PERCENT: Unit = { code: EngineeringUnits.PERCENT, symbol: '%', covIncrement: 1 };
const SPEED: Unit = { code: EngineeringUnits.METERS_PER_SECOND, symbol: 'm/s', covIncrement: 0.5 };
const BEARING: Unit = { code: EngineeringUnits.DEGREES_ANGULAR, symbol: '°', covIncrement: 10 };
const SUN: Unit = { code: EngineeringUnits.WATTS_PER_SQUARE_METER, symbol: 'W/m²', covIncrement: 25 };
const COUNT: Unit = { code: EngineeringUnits.NO_UNITS, symbol: '', covIncrement: 1 };

const MODES: Mode[] = ['auto', 'fallback', 'override', 'safety'];

/** What a commandable point sets. The room takes its value divided by `scale`. */
export interface Commandable {
  kind: keyof BmsCommands;
  range: readonly [number, number];
  scale: number;
}

interface Shape {
  type: ObjectType;
  unit?: Unit;
  states?: readonly string[];
  command?: Commandable;
}

const measured = (unit: Unit): Shape => ({ type: ObjectType.ANALOG_INPUT, unit });
const limit = (unit: Unit): Shape => ({ type: ObjectType.ANALOG_VALUE, unit });
const level = (kind: Commandable['kind']): Shape => ({
  ...limit(PERCENT),
  command: { kind, range: [0, 100], scale: 100 },
});
const FLAG: Shape = { type: ObjectType.BINARY_INPUT };
const TEXT: Shape = { type: ObjectType.CHARACTERSTRING_VALUE };
const MODE: Shape = { type: ObjectType.MULTI_STATE_INPUT, states: MODES };
const HEAT_COMMAND: Shape = {
  ...limit(CELSIUS),
  command: { kind: 'heatToC', range: ASKED_HEAT_RANGE_C, scale: 1 },
};
const BOOST_COMMAND: Shape = {
  type: ObjectType.BINARY_VALUE,
  command: { kind: 'boost', range: [0, 1], scale: 1 },
};

/** A slot is the last two digits of an object's number, which a BMS relies on. So add slots, and change none. */
type Row<Source> = [
  slot: number,
  name: string,
  shape: Shape,
  description: string,
  read: (source: Source, nowMs: number) => PointValue,
  isPresent?: boolean,
];

export interface Point extends Shape {
  /** The room or the other part of the site that the point belongs to, whose number it shares. */
  owner: string;
  slot: number;
  name: string;
  description: string;
  /** For a command, it gives the value that stands while the priority array is empty. */
  read(gateway: Gateway, nowMs: number): PointValue;
}

const percent = (share: number | null | undefined): PointValue => share && Math.round(share * 100);

function reading(quantity: Quantity): (group: SensorGroup, nowMs: number) => Sample[Quantity] {
  return ({ latest }, nowMs) => latest.at(nowMs)[quantity];
}

function anySensor(sensors: Sensors, gives: typeof mayGive, quantity: Quantity): boolean {
  return Object.values(sensors).some((sensor) => gives(sensor, quantity) !== false);
}

/** Gives the widest opening. A motor that cannot be driven may be anywhere, unless it reports for itself. */
function positionOf(panes: { drive: WindowDrive }[]): PointValue {
  const positions = panes.map(({ drive }) =>
    drive.fault === undefined || drive instanceof Cover ? drive.status().position : null,
  );
  return positions.length === 0 || positions.includes(null)
    ? null
    : percent(Math.max(...(positions as number[])));
}

function heatingOf({ outputs: { heater } }: Room): PointValue {
  return heater?.fault === undefined ? percent(heater?.level) : null;
}

function fanSpeedOf({ outputs: { fan }, state }: Room): PointValue {
  if (fan?.fault !== undefined) return null;
  return percent(fan instanceof SlowRelay ? Number(fan.isOn) : state?.fan);
}

function alarmFlag(...codes: AlarmCode[]): (room: Room) => PointValue {
  return ({ state }) => state?.alarms.some(({ code }) => codes.includes(code as AlarmCode));
}

// biome-ignore format: A table reads best with a row to a line.
function roomRows(options: RoomOptions, hasAirUnit: boolean): Row<Room>[] {
  const { sensors } = options;
  const air = (quantity: Quantity) => (room: Room, nowMs: number) => reading(quantity)(room.sensorGroup, nowMs);
  const hasMotor = windowsOf(options).length > 0;
  const hasHeating = radiatorsOf(options).length > 0;
  const [hasFan, hasShade] = [options.fan !== undefined, options.shade !== undefined];
  return [
    [1, 'co2', measured(PPM), 'CO2', air('co2')],
    [2, 'temperature', measured(CELSIUS), 'temperature', air('temperature')],
    [3, 'humidity', measured(HUMIDITY), 'relative humidity', air('humidity'), anySensor(sensors, mayGive, 'humidity')],
    [4, 'window-contact', FLAG, 'a contact says that a window is open', ({ state }) => state?.windowOpen, anySensor(sensors, isExpected, 'windowOpen')],
    [10, 'window', measured(PERCENT), 'how far the widest window is open', ({ outputs }) => positionOf(outputs.windows.panes), hasMotor],
    [11, 'heating', measured(PERCENT), 'share of radiators that are on', heatingOf, hasHeating],
    [12, 'fan', measured(PERCENT), 'fan speed', fanSpeedOf, hasFan],
    [13, 'shade', measured(PERCENT), 'how far the shade is down', ({ outputs }) => positionOf(outputs.shades.panes), hasShade],
    [20, 'mode', MODE, 'mode', ({ state }) => state && MODES.indexOf(state.mode) + 1],
    [21, 'reason', TEXT, 'reason for the last decision', ({ state }) => state && reasonText(state.reason)],
    [22, 'in-use', FLAG, 'in use', (room) => room.state && room.isInUse],
    [23, 'locked', FLAG, 'locked for service', ({ state }) => state?.locked],
    [30, 'co2-limit', limit(PPM), 'upper limit of CO2 in use', ({ comfort }) => comfort.co2Ppm],
    [31, 'heat-to', limit(CELSIUS), 'lower limit of temperature in use', ({ state, comfort }) => state?.heatToC ?? comfort.heatToC],
    [32, 'cool-above', limit(CELSIUS), 'upper limit of temperature in use', ({ comfort }) => comfort.coolAboveC],
    [33, 'setback', limit(CELSIUS), 'lower limit of temperature out of use', ({ comfort }) => comfort.setbackC, hasHeating],
    [40, 'alarm', FLAG, 'any alarm is on', ({ state }) => state && state.alarms.length > 0],
    [41, 'alarm-text', TEXT, 'the alarms that are on', ({ state }) => state?.alarms.map(alarmText).join(' ')],
    [42, 'air-stale', FLAG, 'the air is stale', alarmFlag('air-stale')],
    [43, 'too-cold', FLAG, 'the room is too cold', alarmFlag('too-cold', 'frost')],
    [44, 'too-hot', FLAG, 'the room is too hot', alarmFlag('too-hot')],
    [45, 'fire', FLAG, 'the fire input is on', alarmFlag('fire')],
    [50, 'window-command', level('window'), 'command for the opening of the windows', ({ state }) => percent(state?.window), hasMotor],
    [51, 'heat-to-command', HEAT_COMMAND, 'command for the temperature to heat to', ({ comfort }) => comfort.heatToC, hasHeating],
    [52, 'shade-command', level('shade'), 'command for how far the shade is down', ({ state }) => percent(state?.shade), hasShade],
    [53, 'boost-command', BOOST_COMMAND, 'command for full fan speed', () => false, hasFan || hasAirUnit],
  ];
}

// biome-ignore format: A table reads best with a row to a line.
function outdoorRows(sensors: Sensors): Row<SensorGroup>[] {
  const gives = (quantity: Quantity): boolean => anySensor(sensors, mayGive, quantity);
  return [
    [1, 'temperature', measured(CELSIUS), 'temperature', reading('temperature'), gives('temperature')],
    [2, 'humidity', measured(HUMIDITY), 'relative humidity', reading('humidity'), gives('humidity')],
    [3, 'wind', measured(SPEED), 'wind speed', reading('wind'), gives('wind')],
    [4, 'wind-direction', measured(BEARING), 'where the wind comes from', reading('windDirection'), gives('windDirection')],
    [5, 'sun', measured(SUN), 'sun on the horizontal', reading('sun'), gives('sun')],
    [6, 'rain', FLAG, 'it rains, or has only just stopped', (group) => hazardOf(group, 'rain', ['rain']), gives('rain')],
    [7, 'wind-alarm', FLAG, 'it is too windy for windows', (group) => hazardOf(group, 'wind', ['wind', 'windAlarm']), gives('wind') || gives('windAlarm')],
  ];
}

/** A hazard that is off says nothing unless some sensor is reporting on it. */
function hazardOf(group: SensorGroup, hazard: 'rain' | 'wind', quantities: Quantity[]): PointValue {
  if (group.hazards[hazard]) return true;
  const isReported = Object.values(group.report()).some(({ sample }) =>
    quantities.some((quantity) => sample?.[quantity] !== undefined),
  );
  return isReported && !group.hazards.weatherUnknown ? false : null;
}

// biome-ignore format: A table reads best with a row to a line.
function airUnitRows(hasBypass: boolean): Row<AirUnit | undefined>[] {
  return [
    [1, 'speed', measured(PERCENT), 'speed', (unit) => (unit?.isAvailable || unit?.fault === undefined ? percent(unit?.speed) : null)],
    [2, 'bypass', FLAG, 'the bypass is open', (unit) => unit?.isBypassed, hasBypass],
    [3, 'fault', FLAG, 'it cannot be driven', (unit) => unit && unit.fault !== undefined],
  ];
}

// biome-ignore format: A table reads best with a row to a line.
function boilerRows(hasRelay: boolean): Row<Gateway['plant']['boiler']>[] {
  return [
    [1, 'demand', FLAG, 'a room wants heat, and its valve is open', (boiler) => boiler.hasDemand],
    [2, 'rooms-heating', measured(COUNT), 'rooms whose heating is on', (boiler) => boiler.roomsHeating],
    [3, 'fault', FLAG, 'it cannot be driven', (boiler) => boiler.fault !== undefined, hasRelay],
  ];
}

/** No room's name has a slash. So every other owner's has one, and no two objects can share a name. */
function pointsFrom<Source>(
  owner: string,
  label: string,
  find: (gateway: Gateway) => Source,
  rows: Row<Source>[],
): Point[] {
  return rows
    .filter(([, , , , , isPresent = true]) => isPresent)
    .map(([slot, name, shape, description, read]) => ({
      owner,
      slot,
      name: `${owner}.${name}`,
      description: `${label}: ${description}`,
      read: (gateway, nowMs) => read(find(gateway), nowMs),
      ...shape,
    }));
}

function pointsOfRoom(name: string, options: RoomOptions, hasAirUnit: boolean): Point[] {
  const { label = name, windows = {} } = options;
  const find = (gateway: Gateway): Room => gateway.room(name);
  const ofWindows = Object.keys(windows).flatMap((window) => {
    const read = ({ outputs }: Room): PointValue =>
      positionOf(outputs.windows.panes.filter((pane) => pane.options.name === window));
    const row: Row<Room> = [1, 'position', measured(PERCENT), `how far window ${window} is open`, read];
    return pointsFrom(`window/${name}/${window}`, label, find, [row]);
  });
  return [...pointsFrom(name, label, find, roomRows(options, hasAirUnit)), ...ofWindows];
}

/** Lists every point of a site. It needs no running gateway. */
export function pointsOf({ rooms, outdoor, airUnits = {}, boiler }: Site): Point[] {
  const supplies = airSuppliesOf(airUnits);
  const isHeated = Object.values(rooms).some((room) => radiatorsOf(room).length > 0);
  return [
    ...Object.entries(rooms).flatMap(([name, options]) => pointsOfRoom(name, options, supplies.has(name))),
    ...pointsFrom(
      'site/outdoor',
      'Outdoors',
      (gateway) => gateway.outdoor,
      outdoorRows(outdoor?.sensors ?? {}),
    ),
    ...Object.entries(airUnits).flatMap(([name, { bypass }]) =>
      pointsFrom(
        `air-unit/${name}`,
        `Air unit ${name}`,
        ({ plant }) => plant.airUnits.get(name),
        airUnitRows(bypass !== undefined),
      ),
    ),
    ...pointsFrom(
      'site/boiler',
      'Boiler',
      ({ plant }) => plant.boiler,
      isHeated ? boilerRows(boiler !== undefined) : [],
    ),
  ];
}
