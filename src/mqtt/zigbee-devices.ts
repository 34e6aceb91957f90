import * as v from 'valibot';
import { parsePayload } from './json-path.ts';

/** A list grows by about 5 kB with each device, and a Zigbee network has a few hundred at most. */
export const MAX_DEVICE_LIST_BYTES = 8 * 1024 * 1024;
export const DEVICE_LIST = '/bridge/devices';

/** These are the bits of an expose's `access`. */
const REPORTS = 1;
const SETS = 2;
const GETS = 4;

/** One value of a device, from the `exposes` that Zigbee2MQTT publishes for it. */
export interface Feature {
  /** What it is part of, such as `switch`, `cover` or `climate`. */
  group: string | undefined;
  /** What it means. */
  name: string;
  /** Its key in messages, which on a device with several endpoints also names the endpoint. */
  property: string;
  isReported: boolean;
  isSettable: boolean;
  isGettable: boolean;
  unit: string | undefined;
  min: number | undefined;
  max: number | undefined;
  step: number | undefined;
  valueOn: unknown;
}

export interface ZigbeeDevice {
  name: string;
  topic: string;
  vendor: string;
  model: string;
  /** Many brands sell Tuya's firmware, which departs from the standard in its timers. */
  isTuya: boolean;
  features: Feature[];
}

const text = v.fallback(v.optional(v.string()), undefined);
const number = v.fallback(v.optional(v.number()), undefined);

const exposeEntries = {
  type: text,
  name: text,
  property: text,
  access: number,
  unit: text,
  value_min: number,
  value_max: number,
  value_step: number,
  value_on: v.optional(v.unknown()),
};
const innerExpose = v.object(exposeEntries);
const expose = v.object({ ...exposeEntries, features: v.optional(v.array(innerExpose)) });

const listedDevice = v.object({
  friendly_name: v.string(),
  manufacturer: text,
  model_id: text,
  definition: v.object({ vendor: text, model: text, exposes: v.array(expose) }),
});

/** Reads a message on `bridge/devices`. The coordinator, and a device that is still joining, have no definition. */
export function parseDeviceList(listTopic: string, payload: string): ZigbeeDevice[] {
  const base = listTopic.slice(0, -DEVICE_LIST.length);
  const list = parsePayload(payload);
  return (Array.isArray(list) ? list : []).flatMap((json) => {
    const { success, output } = v.safeParse(listedDevice, json);
    if (!success) return [];
    const { friendly_name: name, manufacturer = '', model_id: modelId = '', definition } = output;
    const { vendor = '', model = '', exposes } = definition;
    const isTuya = /^_?T[YZ]/.test(manufacturer) || /^TS\d/.test(modelId) || vendor === 'Tuya';
    return { name, topic: `${base}/${name}`, vendor, model, isTuya, features: exposes.flatMap(featuresOf) };
  });
}

/** The features of a composite have no key of their own at the top of a message. */
function featuresOf(outer: v.InferOutput<typeof expose>): Feature[] {
  if (!outer.features) return featureOf(outer, undefined);
  return outer.type === 'composite' ? [] : outer.features.flatMap((inner) => featureOf(inner, outer.type));
}

function featureOf(json: v.InferOutput<typeof innerExpose>, group: string | undefined): Feature[] {
  const { property, name = property, access = 0 } = json;
  if (property === undefined || name === undefined) return [];
  return [
    {
      group,
      name,
      property,
      isReported: (access & REPORTS) > 0,
      isSettable: (access & SETS) > 0,
      isGettable: (access & GETS) > 0,
      unit: json.unit,
      min: json.value_min,
      max: json.value_max,
      step: json.value_step,
      valueOn: json.value_on,
    },
  ];
}
