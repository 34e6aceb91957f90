import { coversOf, relaysOf, valvesOf } from '../../actuators/mqtt/zigbee.ts';
import type { Feature, ZigbeeDevice } from '../../mqtt/zigbee-devices.ts';
import { describerOf, type FoundDevice } from './found-device.ts';

/** For each quantity, the names of the exposes that give it, best first. */
const AIR_NAMES = { co2: ['co2'], temperature: ['temperature'], humidity: ['humidity'], pm25: ['pm25'] };
const ROOM_NAMES = { ...AIR_NAMES, windowOpen: ['contact'] };
const WEATHER_NAMES = { wind: ['gust_speed', 'wind_speed'], rain: ['rain', 'rain_status', 'rain_rate'] };
/** The preset reads these keys unasked. */
const PRESET_KEYS = ['co2', 'temperature', 'humidity', 'pm25', 'contact', 'rain'];

export function zigbeeEntries(device: ZigbeeDevice): FoundDevice[] {
  const { name, topic, vendor, model } = device;
  const describe = describerOf({ name, topic, model: `${vendor} ${model}`, preset: 'zigbee2mqtt' });
  const each = (
    kind: FoundDevice['kind'],
    features: Feature[],
    more = (_: Feature): object => ({}),
  ): FoundDevice[] =>
    features.map((feature) =>
      describe(kind, { ...more(feature), ...(features.length > 1 && { field: feature.property }) }),
    );
  const outputs = [
    ...each('cover', coversOf(device), (cover) => (cover.name === 'state' ? { endsOnly: true } : {})),
    ...each('valve', valvesOf(device, 'setpoint'), () => ({ control: 'setpoint' })),
    ...each('relay', relaysOf(device)),
  ];
  const keys = Object.entries(zigbeeSensorKeys(device));
  // The thermometer of a plug or a radiator valve measures the device, and not the room.
  const isSensor = keys.some(([quantity]) => outputs.length === 0 || quantity === 'co2');
  if (!isSensor) return outputs;
  const others = keys.filter(([, key]) => !PRESET_KEYS.includes(key));
  const kind = keys.some(([quantity]) => quantity in WEATHER_NAMES) ? 'weather' : 'sensor';
  return [describe(kind, others.length > 0 ? { fields: Object.fromEntries(others) } : {}), ...outputs];
}

/** Returns the entry for `fields` of each quantity that a device gives. Of several probes, it takes the first. */
export function zigbeeSensorKeys({ features }: ZigbeeDevice): Record<string, string> {
  const reported = features.filter(({ isReported }) => isReported);
  const keys = Object.entries({ ...ROOM_NAMES, ...WEATHER_NAMES }).flatMap(([quantity, names]) => {
    const alike = names.flatMap((wanted) => reported.filter(({ name }) => name === wanted));
    const feature = alike.find(({ property }) => PRESET_KEYS.includes(property)) ?? alike[0];
    return feature ? [[quantity, keyOf(feature)]] : [];
  });
  return Object.fromEntries(keys);
}

/** A contact is true or ON while it is shut. The driver knows that only of a boolean under the usual key. */
function keyOf({ name, property, valueOn }: Feature): string {
  const isKnown = property === 'contact' && typeof valueOn === 'boolean';
  return name === 'contact' && !isKnown ? `!${property}` : property;
}
