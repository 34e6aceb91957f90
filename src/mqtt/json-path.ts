/** This is the path to a payload that is nothing but its value. */
export const WHOLE = '.';

export type Getter = (json: unknown) => unknown;

/** Reads a payload as JSON, or else as the bare word that it is. */
export function parsePayload(payload: string): unknown {
  try {
    return JSON.parse(payload);
  } catch {
    return payload.trim();
  }
}

/** Compiles a path such as `SCD40.Temperature` or `probes.0.value`. A key that itself holds dots is found too. */
export function getterFor(path: string): Getter {
  if (path === WHOLE) return (json) => json;
  const keys = path.split('.');
  if (keys.length === 1) return (json) => memberOf(json, path);
  return (json) => memberOf(json, path) ?? keys.reduce(memberOf, json);
}

export function memberOf(json: unknown, key: string): unknown {
  return typeof json === 'object' && json !== null ? (json as Record<string, unknown>)[key] : undefined;
}
