// Tasmota and ESPHome leave what they are with the broker. A Shelly has to be asked.
import { textOf } from '../../common/text-of.ts';
import { flattenTasmota } from '../../drivers/mqtt/tasmota.ts';
import { memberOf, parsePayload } from '../../mqtt/json-path.ts';
import { describerOf, type FoundDevice, type Messages } from './found-device.ts';

const SHELLY_REPLIES = 'casement-init';

export const WIFI_FILTERS = [
  'tasmota/discovery/+/+',
  '+/+/+/state',
  '+/+/+/+/state',
  '+/online',
  'shellies/+/online',
  'shellies/+/relay/+',
  'shellies/+/roller/+/pos',
  'shellies/+/sensor/+',
  `+/${SHELLY_REPLIES}/rpc`,
];

/** These are the codes in the `rl` of Tasmota's discovery message. A shutter takes two relays. */
const TASMOTA_RELAY = 1;
const TASMOTA_SHUTTER = 3;
const ESPHOME_QUANTITIES = { co2: /co2|carbon_dioxide/, temperature: /temperature/, humidity: /humidity/ };

/** These ask each Shelly that is online for its state, and change nothing. */
export function shellyQuestions(messages: Messages): { topic: string; payload: string }[] {
  const online = matching(messages, /^(.+)\/online$/).filter(({ json }) => json === true);
  return online.map(({ parts: [prefix] }) =>
    prefix?.startsWith('shellies/')
      ? { topic: `${prefix}/command`, payload: 'update' }
      : {
          topic: `${prefix}/rpc`,
          payload: JSON.stringify({ id: 1, src: `${prefix}/${SHELLY_REPLIES}`, method: 'Shelly.GetStatus' }),
        },
  );
}

export function wifiEntries(messages: Messages): FoundDevice[] {
  return [tasmotaEntries, esphomeEntries, shellyGen1Entries, shellyGen2Entries].flatMap((find) =>
    find(messages),
  );
}

function matching(messages: Messages, pattern: RegExp): { parts: string[]; json: unknown }[] {
  return [...messages].flatMap(([topic, payload]) => {
    const parts = pattern.exec(topic)?.slice(1);
    return parts ? { parts, json: parsePayload(payload) } : [];
  });
}

function tasmotaEntries(messages: Messages): FoundDevice[] {
  return matching(messages, /^(tasmota\/discovery\/[^/]+)\/config$/).flatMap(({ parts: [prefix], json }) => {
    const topic = textOf(memberOf(json, 't'));
    const model = `Tasmota ${textOf(memberOf(json, 'md'))}`;
    const describe = describerOf({ name: topic, topic, model, preset: 'tasmota' });
    const relays = [memberOf(json, 'rl')].flat();
    const shutters = relays.filter((code) => code === TASMOTA_SHUTTER).filter((_, index) => index % 2 === 0);
    let isAmbiguous = false;
    const readings = memberOf(parsePayload(messages.get(`${prefix}/sensors`) ?? ''), 'sn');
    const best = flattenTasmota(readings, undefined, () => {
      isAmbiguous = true;
    });
    const isSensor =
      isAmbiguous || ['CarbonDioxide', 'Temperature'].some((key) => memberOf(best, key) !== undefined);
    return [
      ...(isSensor ? [describe('sensor')] : []),
      ...shutters.map((_, index) => describe('cover', { channel: index + 1 })),
      ...relays.flatMap((code, index) =>
        code === TASMOTA_RELAY ? describe('relay', { channel: index + 1 }) : [],
      ),
    ];
  });
}

function esphomeEntries(messages: Messages): FoundDevice[] {
  const describe = (topic: string, name: string): ReturnType<typeof describerOf> =>
    describerOf({ name, topic, model: 'ESPHome', preset: 'esphome' });
  const sensors = new Map<string, Record<string, string>>();
  const entities = matching(
    messages,
    /^([^/]+)\/(sensor|switch|cover|climate)\/([^/]+)\/(?:target_temperature\/)?state$/,
  );
  const outputs = entities.flatMap(({ parts: [node = '', component, id = ''] }) => {
    const topic = `${node}/${component}/${id}`;
    const output = describe(topic, `${node} ${id}`);
    if (component === 'switch') return output('relay');
    if (component === 'climate') return output('valve', { control: 'setpoint' });
    if (component === 'cover')
      return output('cover', messages.has(`${topic}/position/state`) ? {} : { endsOnly: true });
    const [quantity] = Object.entries(ESPHOME_QUANTITIES).find(([, pattern]) => pattern.test(id)) ?? [];
    if (quantity && !id.includes('internal'))
      sensors.set(node, { [quantity]: `sensor/${id}`, ...sensors.get(node) });
    return [];
  });
  return [...[...sensors].map(([node, fields]) => describe(node, node)('sensor', { fields })), ...outputs];
}

function shellyGen1Entries(messages: Messages): FoundDevice[] {
  const pattern = /^shellies\/([^/]+)\/(?:(relay|roller)\/(\d)(?:\/pos)?|sensor\/battery)$/;
  return matching(messages, pattern).flatMap(({ parts: [name = '', component, index], json }) => {
    const topic = `shellies/${name}`;
    const describe = describerOf({ name, topic, model: 'Shelly Gen1', preset: 'shelly-gen1' });
    const channel = Number(index);
    if (component === 'roller') return describe('cover', { channel, ...(json === -1 && { endsOnly: true }) });
    if (component === 'relay')
      return messages.has(`${topic}/roller/0/pos`) ? [] : describe('relay', { channel });
    return describe('sensor');
  });
}

function shellyGen2Entries(messages: Messages): FoundDevice[] {
  return matching(messages, new RegExp(`^(.+)/${SHELLY_REPLIES}/rpc$`)).flatMap(
    ({ parts: [topic = ''], json }) => {
      const describe = describerOf({ name: topic, topic, model: 'Shelly Gen2', preset: 'shelly-gen2' });
      return Object.entries(memberOf(json, 'result') ?? {}).flatMap(([key, status]) => {
        const [component, index] = key.split(':');
        const channel = Number(index);
        if (component === 'switch') return describe('relay', { channel });
        if (component === 'cover')
          return describe('cover', {
            channel,
            ...(memberOf(status, 'pos_control') === false && { endsOnly: true }),
          });
        return key === 'temperature:0' ? describe('sensor') : [];
      });
    },
  );
}
