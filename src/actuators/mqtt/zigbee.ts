// A device's keys come from its exposes. One that is in no list, such as a group, gets the most usual keys.
import { clamp, roundTo } from '../../common/numbers.ts';
import type { Feature, ZigbeeDevice } from '../../mqtt/zigbee-devices.ts';
import { type Dialect, type MqttCommand, offSecondsOf, type PresetDialect } from './dialect.ts';
import type { MqttCoverOptions, MqttRelayOptions, MqttValveOptions } from './options.ts';

/** Exposes do not say whether `on_time` is passed on. For some models of these makers it is not. */
const VENDORS_WITHOUT_ON_TIME = ['Livolo', 'Sber', 'YOKIS'];
const MODELS_WITHOUT_ON_TIME = ['8720169277243', 'KMPCIL_RES005', 'MBD-S', 'ptvo.switch', 'SG-V100-ZB'];
const SECONDS = ['s', 'seconds'];
const SETPOINTS = ['occupied_heating_setpoint', 'current_heating_setpoint'];
const VALVE_POSITIONS = ['valve_position', 'set_valve_position', 'position'];

/** A thermostat's child lock and window detection are switches too, under keys of their own. */
export function relaysOf({ features }: ZigbeeDevice): Feature[] {
  return features.filter(({ group, property }) => group === 'switch' && /^state(_|$)/.test(property));
}

/** Returns each motor's position, or its state if it takes no position. */
export function coversOf({ features }: ZigbeeDevice): Feature[] {
  const named = (wanted: string): Feature[] =>
    features.filter(({ group, name, isSettable }) => group === 'cover' && name === wanted && isSettable);
  return named('position').length > 0 ? named('position') : named('state');
}

export function valvesOf({ features }: ZigbeeDevice, control: MqttValveOptions['control']): Feature[] {
  const settable = features.filter(({ group, isSettable }) => isSettable && group !== 'cover');
  const names = control === 'setpoint' ? SETPOINTS : VALVE_POSITIONS;
  const found = names.map((wanted) => settable.filter(({ name }) => name === wanted));
  return found.find((alike) => alike.length > 0) ?? [];
}

export function zigbeeRelay(options: MqttRelayOptions, device: ZigbeeDevice | undefined): PresetDialect {
  const { topic } = options;
  // Some makers' relays are listed as lights.
  const lights = device?.features.filter(({ group, name }) => group === 'light' && name === 'state') ?? [];
  const relays = device && relaysOf(device).length > 0 ? relaysOf(device) : lights;
  const { key, feature, mismatch } = choose(options, device, relays, 'state', 'relay');
  const countdown = device && countdownOf(device, key, offSecondsOf(options));
  let timer = { on: '', off: '' };
  if (options.offTimer && countdown) {
    const member = `,${JSON.stringify(countdown.property)}:`;
    // A countdown toggles. One that is a Tuya data point is only ended by a change of state, or by 0.
    timer = { on: `${member}{offSeconds}`, off: countdown.isGettable || countdown.min ? '' : `${member}0` };
  } else if (options.offTimer && (!device || takesOnTime(device, feature))) {
    // Without the relay's endpoint after it, a key goes to the device's first.
    const [onTime, offWait] = ['on_time', 'off_wait_time'].map((name) =>
      JSON.stringify(name + endpointOf(key)),
    );
    timer.on = `,${onTime}:{offSeconds},${offWait}:0`;
  }
  return {
    set: command(topic, key, `"ON"${timer.on}`),
    off: command(topic, key, `"OFF"${timer.off}`),
    // Zigbee2MQTT answers most plain commands itself, but one with `on_time` only if the relay then changes.
    askState: (feature?.isGettable ?? true) ? [`${topic}/get`, JSON.stringify({ [key]: '' })] : undefined,
    states: [[topic, key]],
    answersEveryCommand: true,
    mismatch,
  };
}

export function zigbeeCover(options: MqttCoverOptions, device: ZigbeeDevice | undefined): PresetDialect {
  const { topic, endsOnly } = options;
  const { key, feature, mismatch } = choose(options, device, device && coversOf(device), 'position', 'cover');
  const stateKey = `state${endpointOf(key)}`;
  const hasPosition = feature?.name !== 'state';
  const toEnd = { 0: command(topic, stateKey, '"CLOSE"'), 100: command(topic, stateKey, '"OPEN"') };
  return {
    set: command(topic, key, '{value}'),
    stop: command(topic, stateKey, '"STOP"'),
    toEnd: hasPosition && !endsOnly ? undefined : toEnd,
    states: hasPosition ? [[topic, key]] : [],
    ...(hasPosition ? {} : { position: 'never' }),
    mismatch,
  };
}

export function zigbeeValve(options: MqttValveOptions, device: ZigbeeDevice | undefined): PresetDialect {
  const { topic, control } = options;
  const [usual, thing] =
    control === 'setpoint'
      ? ['occupied_heating_setpoint', 'set-point']
      : ['valve_position', 'valve position'];
  const { key, feature, mismatch } = choose(
    options,
    device,
    device && valvesOf(device, control),
    usual,
    thing,
  );
  return {
    set: command(topic, key, '{value}'),
    states: feature?.isReported === false ? [] : [[topic, key]],
    scale:
      feature && (control === 'setpoint' ? setpointScale(options, feature) : percentScale(options, feature)),
    mismatch,
  };
}

/** The second motor of a device has position_l2 and state_l2. */
function endpointOf(key: string): string {
  return /^(?:position|state)(_.+)/.exec(key)?.[1] ?? '';
}

function command(topic: string, key: string, json: string): MqttCommand {
  return [`${topic}/set`, `{${JSON.stringify(key)}:${json}}`];
}

/** The site file's `field` has the last word, since a device may take more than it exposes. */
function choose(
  { field }: { field?: string | undefined },
  device: ZigbeeDevice | undefined,
  candidates: Feature[] | undefined,
  usualKey: string,
  thing: string,
): { key: string; feature?: Feature | undefined; mismatch?: string } {
  if (!device || !candidates || field !== undefined)
    return { key: field ?? usualKey, feature: device?.features.find(({ property }) => property === field) };
  const feature =
    candidates.length === 1 ? candidates[0] : candidates.find(({ name, property }) => name === property);
  if (feature) return { key: feature.property, feature };
  const keys = candidates.map(({ property }) => property).join(', ');
  const lack = keys
    ? `has more than one ${thing}, so set "field" to one of: ${keys}`
    : `has no ${thing} to set`;
  return { key: usualKey, mismatch: `the ${device.vendor} ${device.model} ${lack}` };
}

function countdownOf({ features }: ZigbeeDevice, stateKey: string, seconds: number): Feature | undefined {
  return features.find(
    ({ property, isSettable, unit = '', max = seconds }) =>
      property !== stateKey &&
      property === stateKey.replace(/^state/, 'countdown') &&
      isSettable &&
      SECONDS.includes(unit) &&
      max >= seconds,
  );
}

/** A relay that cannot be read does not use the standard cluster, and Tuya gives its timed command another meaning. */
function takesOnTime({ vendor, model, isTuya }: ZigbeeDevice, relay: Feature | undefined): boolean {
  const isListed = VENDORS_WITHOUT_ON_TIME.includes(vendor) || MODELS_WITHOUT_ON_TIME.includes(model);
  return !isListed && !isTuya && relay?.isGettable !== false;
}

/** A head refuses a set-point outside its range, and would then keep the last. Exposes give that range in °C. */
function setpointScale({ temperatureUnit }: MqttValveOptions, feature: Feature): Dialect['scale'] {
  if (temperatureUnit !== 'C') return undefined;
  const { min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY, step } = feature;
  return {
    toDevice: (celsius) => clamp(step ? roundTo(Math.round(celsius / step) * step, 100) : celsius, min, max),
    fromDevice: (celsius) => celsius,
  };
}

/** A site file that gives a range of its own counts in the device's terms already. */
function percentScale({ shutValue, openValue }: MqttValveOptions, { max }: Feature): Dialect['scale'] {
  if (!max || Math.max(shutValue, openValue) !== 100) return undefined;
  return {
    toDevice: (percent) => Math.round((percent * max) / 100),
    fromDevice: (count) => Math.round((count * 100) / max),
  };
}
