/** One thing on a broker that Casement can use, with its entry for the site file. */
export interface FoundDevice {
  /** The device's own name. Several outputs of one device share it. */
  name: string;
  kind: 'sensor' | 'weather' | 'cover' | 'valve' | 'relay';
  /** Its make and model, as far as it tells them. */
  model: string;
  entry: { driver: string; preset: string; topic: string; [key: string]: unknown };
}

/** The last message on each topic. */
export type Messages = ReadonlyMap<string, string>;

/** The key of a room under which each kind of output goes. */
export const OUTPUT_KEYS: Partial<Record<FoundDevice['kind'], string>> = {
  cover: 'window',
  valve: 'heating',
  relay: 'heating',
};

const DRIVERS = { sensor: 'mqtt', weather: 'mqtt', cover: 'mqtt-cover', valve: 'mqtt-valve', relay: 'mqtt' };

/** Returns a function that describes each part of one device. */
export function describerOf(device: {
  name: string;
  model: string;
  preset: string;
  topic: string;
}): (kind: FoundDevice['kind'], options?: object) => FoundDevice {
  const { name, model, preset, topic } = device;
  return (kind, options) => ({
    name,
    kind,
    model,
    entry: { driver: DRIVERS[kind], preset, topic, ...options },
  });
}
