import { LOAD_ROLES, type LoadRole, ROLES } from '../../actuators/roles.ts';
import type { Mode, RoomSettings } from '../../control/conditions.ts';
import { ASKED_HEAT_RANGE_C } from '../../gateway/command.ts';

/** Home Assistant shows a longer state as unknown. */
const MAX_STATE_CHARACTERS = 255;
const MODES: Mode[] = ['auto', 'override', 'safety', 'fallback'];
const IS_AWAY = `('awayUntil' in value_json)`;
const BACK = '{"away": false}';

export const READINGS = ['co2', 'temperature', 'humidity', 'windowOpen'] as const;
export type ReadingName = (typeof READINGS)[number];

/** One entity, in Home Assistant's own keys. */
export type Component = { platform: string; name: string } & Record<string, unknown>;
export type Components = Record<string, Component | false>;

export interface Wiring {
  stateTopic: string;
  setTopic: string;
  /** Without it, a command lasts as long as any other that does not say. */
  minutes: number | undefined;
  awayDays: number;
}

/**
 * A Jinja template over the room's state. No name ever enters one. A JSON null renders as `None`, which is
 * unknown, and so does the empty message that clears a removed room's state.
 */
function shown(expression: string): string {
  return `{{ (${expression}) if value_json is defined else none }}`;
}

function onOrOff(expression: string): string {
  return shown(`none if ${expression} is none else 'ON' if ${expression} else 'OFF'`);
}

function percent(key: string): string {
  return shown(`none if value_json.${key} is none else (value_json.${key} * 100) | round | int`);
}

/** This suits a key that a state leaves out where it does not apply. */
function ifGiven(key: string, expression = `value_json.${key}`): string {
  return shown(`${expression} if '${key}' in value_json else none`);
}

function shortened(expression: string): string {
  return shown(`(${expression}) | truncate(${MAX_STATE_CHARACTERS}, true, '…', 0)`);
}

/** `value` is JSON, or a template that renders as JSON. */
function command(key: string, value: string, { minutes }: Wiring): string {
  return `{"${key}": ${value}${minutes === undefined ? '' : `, "minutes": ${minutes}`} }`;
}

function sensor(name: string, template: string, rest: object = {}): Component {
  return { platform: 'sensor', name, value_template: template, ...rest };
}

function measurement(name: string, key: ReadingName, deviceClass: string, unit: string): Component {
  const rest = { device_class: deviceClass, unit_of_measurement: unit, state_class: 'measurement' };
  return sensor(name, shown(`value_json.${key}`), rest);
}

function choice(name: string, expression: string, options: string[]): Component {
  return sensor(name, shown(expression), { device_class: 'enum', options });
}

function deadline(name: string, key: string): Component {
  return sensor(name, ifGiven(key), { device_class: 'timestamp' });
}

function binarySensor(name: string, expression: string, deviceClass: string): Component {
  return { platform: 'binary_sensor', name, device_class: deviceClass, value_template: onOrOff(expression) };
}

function loadSensor(role: LoadRole): Component {
  return sensor(ROLES[role].label, percent(role), { unit_of_measurement: '%' });
}

function cover(isTwoState: boolean, wiring: Wiring): Component {
  return {
    platform: 'cover',
    name: 'Window',
    device_class: 'window',
    value_template: shown(`{none: none, 0: 'closed'}.get(value_json.window, 'open')`),
    payload_open: command('window', '1', wiring),
    payload_close: command('window', '0', wiring),
    // Commands name an opening, so there is none to stop a move.
    payload_stop: null,
    ...(!isTwoState && {
      position_topic: wiring.stateTopic,
      position_template: percent('window'),
      set_position_topic: wiring.setTopic,
      set_position_template: command('window', '{{ position / 100 }}', wiring),
    }),
  };
}

/** Home Assistant counts 100 as open, which for a shade is up. */
function shadeCover(wiring: Wiring): Component {
  return {
    platform: 'cover',
    name: ROLES.shade.label,
    device_class: 'shade',
    value_template: shown(`{none: none, 1: 'closed'}.get(value_json.get('shade'), 'open')`),
    payload_open: command('shade', '0', wiring),
    payload_close: command('shade', '1', wiring),
    payload_stop: null,
    position_topic: wiring.stateTopic,
    position_template: ifGiven('shade', '(100 - value_json.shade * 100) | round | int'),
    set_position_topic: wiring.setTopic,
    set_position_template: command('shade', '{{ (100 - position) / 100 }}', wiring),
  };
}

function goAway({ awayDays }: Wiring): string {
  return `{"away": true, "days": ${awayDays}}`;
}

/** Renders the command for whichever option was chosen. */
function commandByOption(commands: Record<string, string>): string {
  return `{{ ${JSON.stringify(commands)}[value] }}`;
}

/**
 * Home Assistant offers to turn off every MQTT climate, and fails if it has no such mode. Here "off" is away,
 * which keeps the setback temperature and still warms people who are there.
 */
function climate(wiring: Wiring): Component {
  const { stateTopic, setTopic } = wiring;
  return {
    platform: 'climate',
    name: 'Heating',
    modes: ['off', 'heat'],
    mode_command_topic: setTopic,
    mode_command_template: commandByOption({ off: goAway(wiring), heat: BACK }),
    mode_state_topic: stateTopic,
    mode_state_template: shown(`'off' if ${IS_AWAY} else 'heat'`),
    action_topic: stateTopic,
    action_template: shown(`{none: none, 0: 'idle'}.get(value_json.heating, 'heating')`),
    current_temperature_topic: stateTopic,
    current_temperature_template: shown('value_json.temperature'),
    temperature_state_topic: stateTopic,
    temperature_state_template: shown('value_json.heatToC'),
    temperature_command_topic: setTopic,
    temperature_command_template: command('heatToC', '{{ value }}', wiring),
    temperature_unit: 'C',
    min_temp: ASKED_HEAT_RANGE_C[0],
    max_temp: ASKED_HEAT_RANGE_C[1],
    temp_step: 0.5,
  };
}

function timedSwitch(name: string, key: string, expression: string, wiring: Wiring): Component {
  return {
    platform: 'switch',
    name,
    value_template: onOrOff(expression),
    state_on: 'ON',
    state_off: 'OFF',
    payload_on: command(key, 'true', wiring),
    payload_off: `{"${key}": false}`,
  };
}

function awaySwitch(wiring: Wiring): Component {
  return { ...timedSwitch('Away', 'away', IS_AWAY, wiring), payload_on: goAway(wiring) };
}

function presenceSelect(wiring: Wiring): Component {
  const commands = {
    auto: '{"end": "presence"}',
    present: command('presence', 'true', wiring),
    absent: command('presence', 'false', wiring),
  };
  return {
    platform: 'select',
    name: 'Presence',
    options: Object.keys(commands),
    value_template: shown(`{true: 'present', false: 'absent'}.get(value_json.get('presence'), 'auto')`),
    command_template: commandByOption(commands),
  };
}

/** A room's entities, `false` for those that it lacks. Each key is part of an id, and must never change. */
export function componentsOf(
  settings: RoomSettings,
  hasAirUnit: boolean,
  readings: ReadingName[],
  wiring: Wiring,
): Components {
  const { window, fan, shade, hasHeating } = settings;
  const isAired = window !== undefined || fan !== undefined;
  const isControlled = isAired || hasHeating || shade !== undefined;
  return {
    co2: readings.includes('co2') && measurement('CO2', 'co2', 'carbon_dioxide', 'ppm'),
    temperature:
      readings.includes('temperature') && measurement('Temperature', 'temperature', 'temperature', '°C'),
    humidity: readings.includes('humidity') && measurement('Humidity', 'humidity', 'humidity', '%'),
    contact:
      readings.includes('windowOpen') && binarySensor('Window contact', 'value_json.windowOpen', 'window'),
    reason: sensor('Reason', shortened('value_json.reason')),
    mode: choice('Mode', 'value_json.mode', MODES),
    problem: {
      ...binarySensor('Problem', 'value_json.alarms', 'problem'),
      json_attributes_topic: wiring.stateTopic,
      json_attributes_template: shown(`{'alarms': value_json.alarms} | tojson`),
    },
    alarms: sensor('Alarms', shortened(`value_json.alarms | join(' ', 'message') or 'No alarms'`)),
    window: window?.isManual === false && cover(window.isTwoState, wiring),
    advice:
      window?.isManual === true &&
      choice('Window advice', 'value_json.advice and value_json.advice.action', ['open', 'shut']),
    window_until: window !== undefined && deadline('Window override ends', 'overrideUntil'),
    ...Object.fromEntries(LOAD_ROLES.map((role) => [role, settings[role] !== undefined && loadSensor(role)])),
    air_unit:
      hasAirUnit &&
      sensor('Air unit', ifGiven('airUnit', '(value_json.airUnit * 100) | round | int'), {
        unit_of_measurement: '%',
      }),
    bypass: fan?.hasBypass === true && binarySensor('Bypass', `value_json.get('bypass')`, 'opening'),
    boost: fan !== undefined && timedSwitch('Boost', 'boost', `('boostUntil' in value_json)`, wiring),
    boost_until: fan !== undefined && deadline('Boost ends', 'boostUntil'),
    shade: shade !== undefined && shadeCover(wiring),
    shade_until: shade !== undefined && deadline('Shade override ends', 'shadeUntil'),
    heating: hasHeating && climate(wiring),
    heating_until: hasHeating && deadline('Heating override ends', 'heatUntil'),
    quiet: isAired && timedSwitch('Quiet', 'quiet', 'value_json.quiet', wiring),
    quiet_until: isAired && deadline('Quiet ends', 'quietUntil'),
    away: isControlled && awaySwitch(wiring),
    away_until: isControlled && deadline('Away ends', 'awayUntil'),
    presence: isControlled && presenceSelect(wiring),
    auto: isControlled && {
      platform: 'button',
      name: 'Back to automatic',
      payload_press: '{"mode": "auto"}',
    },
  };
}
