import { connect, isIP, type Socket } from 'node:net';
import { resolve } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { InputError, messageOf } from '../common/errors.ts';
import { readTextFile } from '../common/text-file.ts';
import type { MqttOptions } from './options.ts';

const LARGEST_SECRET_BYTES = 1024 * 1024;

/** How to reach a broker and log in. */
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
  const read = (path: string | undefined): string | undefined =>
    path === undefined ? undefined : readTextFile(resolve(folder, path), LARGEST_SECRET_BYTES);

  const username = environment.CASEMENT_MQTT_USERNAME || options.username || decodePercents(url.username);
  const password =
    environment.CASEMENT_MQTT_PASSWORD ||
    read(options.passwordFile)?.replace(/[\r\n]+$/, '') ||
    options.password ||
    decodePercents(url.password);
  if (password && !username)
    throw new InputError('The MQTT password needs a username. Add "username" to "mqtt".');
  const login = { username: username || undefined, password: password || undefined };
  if (url.protocol === 'mqtt:') return { ...plainEndpoint(host, Number(url.port || 1883)), ...login };

  const tls = await import('node:tls');
  const { X509Certificate } = await import('node:crypto');
  const certificates = { ca: read(options.caFile), cert: read(options.certFile), key: read(options.keyFile) };
  let secureContext: ReturnType<typeof tls.createSecureContext>;
  try {
    // Node would take any text for an authority, and then blame the broker's certificate.
    if (certificates.ca !== undefined) new X509Certificate(certificates.ca);
    secureContext = tls.createSecureContext(certificates);
  } catch (error) {
    throw new InputError(
      `The MQTT caFile, certFile or keyFile cannot be used; each must be PEM (${messageOf(error)}).`,
    );
  }
  const port = Number(url.port || 8883);
  const servername = isIP(host) ? undefined : host;
  return {
    label: `mqtts://${url.hostname}:${port}`,
    openSocket: () => tls.connect({ host, port, servername, secureContext }),
    ...login,
  };
}
