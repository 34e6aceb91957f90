import { connect, isIP, type Socket } from 'node:net';
import { readCertificates, readLogin } from '../common/credentials.ts';
import { InputError } from '../common/errors.ts';
import type { MqttOptions } from './options.ts';

/** Describes how to reach a broker and log in. */
export interface Endpoint {
  /** Holds no credentials, so it is the only part that may be logged. */
  label: string;
  username?: string | undefined;
  password?: string | undefined;
  openSocket(): Socket;
}

export function plainEndpoint(host: string, port: number): Endpoint {
  const label = `mqtt://${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  return { label, openSocket: () => connect({ host, port }) };
}

/** Reads the credentials and certificates. Relative paths start from `folder`, the site file's. */
export async function resolveEndpoint(
  options: MqttOptions & { url: string },
  folder: string,
  environment: NodeJS.ProcessEnv,
): Promise<Endpoint> {
  const url = new URL(options.url);
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const login = readLogin(options, url, folder, {
    username: environment.CASEMENT_MQTT_USERNAME,
    password: environment.CASEMENT_MQTT_PASSWORD,
  });
  if (login.password && !login.username)
    throw new InputError('The MQTT password needs a username. Add "username" to "mqtt".');
  if (url.protocol === 'mqtt:') return { ...plainEndpoint(host, Number(url.port || 1883)), ...login };

  const tls = await import('node:tls');
  const secureContext = await readCertificates(options, folder, 'MQTT');
  const port = Number(url.port || 8883);
  const servername = isIP(host) ? undefined : host;
  return {
    label: `mqtts://${url.hostname}:${port}`,
    openSocket: () => tls.connect({ host, port, servername, secureContext }),
    ...login,
  };
}
