import { createRequire } from 'node:module';
import { parseDeviceList } from '../../src/mqtt/zigbee-devices.ts';

const require = createRequire(import.meta.url);
const converters = require('zigbee-herdsman-converters');
const definitions = require('zigbee-herdsman-converters/devices/index').default;

const quiet = () => {};
converters.setLogger({ debug: quiet, info: quiet, warning: quiet, error: quiet });

/** One model as Zigbee2MQTT would run it, with its real converters, on a radio that only takes notes. */
export class ZigbeeModel {
  readonly definition;
  readonly exposes;

  constructor(raw) {
    this.definition = converters.prepareDefinition(raw);
    const { exposes } = this.definition;
    this.exposes = typeof exposes === 'function' ? exposes({ isDummyDevice: true }, {}) : exposes;
  }

  get label(): string {
    return `${this.definition.vendor} ${this.definition.model}`;
  }

  /** Its element of `bridge/devices`. */
  listed(name: string) {
    const { vendor, model, description, options, fingerprint = [], zigbeeModel = [] } = this.definition;
    return {
      friendly_name: name,
      manufacturer: fingerprint[0]?.manufacturerName,
      model_id: fingerprint[0]?.modelID ?? zigbeeModel[0],
      definition: { vendor, model, description, exposes: this.exposes, options },
    };
  }

  /** What Casement makes of that, at the topic z/d. */
  get device() {
    return parseDeviceList('z/bridge/devices', JSON.stringify([this.listed('d')]))[0];
  }

  /** Finds the converter for a key of a message. The key may end in the name of an endpoint. */
  converterFor(property: string) {
    const suffix = Object.keys(this.endpoints)
      .sort((a, b) => b.length - a.length)
      .find((name) => name !== 'default' && property.endsWith(`_${name}`));
    const key = suffix ? property.slice(0, -suffix.length - 1) : property;
    const converter = this.definition.toZigbee.find(
      (one) => (!one.key || one.key.includes(key)) && (!one.endpoints || one.endpoints.includes(suffix)),
    );
    return { converter, key, suffix };
  }

  /** Handles a message on /set or /get. Returns what went on air, what is published at once, and the errors. */
  async handle(verb: 'set' | 'get', message: object) {
    const { radio, endpoint, device } = this.radio();
    const state = {};
    const errors = [];
    const used = new Set();
    for (const [property, value] of Object.entries(message)) {
      const { converter, key, suffix } = this.converterFor(property);
      if (used.has(converter)) continue;
      used.add(converter);
      const bare = Object.entries(message).map(([name, each]) => [
        suffix ? name.replace(`_${suffix}`, '') : name,
        each,
      ]);
      const meta = {
        endpoint_name: suffix,
        options: {},
        message: Object.fromEntries(bare),
        device,
        state: {},
        mapped: this.definition,
        publish: quiet,
      };
      try {
        if (verb === 'get') await converter.convertGet(endpoint, key, meta);
        else {
          const result = await converter.convertSet(endpoint, key, value, meta);
          for (const [name, each] of Object.entries(result?.state ?? {}))
            state[suffix ? `${name}_${suffix}` : name] = each;
        }
      } catch (error) {
        errors.push(`${property}: ${error.message}`);
      }
    }
    return { radio, state, errors };
  }

  private get endpoints(): Record<string, number> {
    return this.definition.endpoint?.(this.radio().device) ?? {};
  }

  private radio() {
    const radio = [];
    const note = (kind) => async (cluster, what, payload) => {
      radio.push({ kind, cluster, what, payload });
      return {};
    };
    const { manufacturer, model_id: modelID } = this.listed('');
    // The converters tell an endpoint from a group by the name of its class.
    const endpoint = Object.assign(new (class Endpoint {})(), {
      ID: 1,
      deviceIeeeAddress: '0x01',
      command: note('command'),
      commandResponse: note('command'),
      write: note('write'),
      writeStructured: note('write'),
      read: note('read'),
      getDevice: () => device,
      getClusterAttributeValue: () => undefined,
      saveClusterAttributeKeyValue: quiet,
      supportsInputCluster: () => true,
    });
    const device = Object.assign(new (class Device {})(), {
      ieeeAddr: '0x01',
      manufacturerName: manufacturer,
      modelID,
      meta: {},
      endpoints: [endpoint, ...[2, 3, 4, 5, 6, 7, 8].map((ID) => ({ ...endpoint, ID }))],
      getEndpoint: () => endpoint,
      save: quiet,
    });
    return { radio, endpoint, device };
  }
}

export const MODELS: ZigbeeModel[] = definitions.map((raw) => new ZigbeeModel(raw));

export function modelNamed(name: string): ZigbeeModel {
  return MODELS.find(({ definition }) => definition.model === name);
}
