import { randomBytes } from 'node:crypto';
import { dirname } from 'node:path';
import clientModule from 'mqtt/lib/client';
import { codeOf, messageOf } from '../common/errors.ts';
import { type Endpoint, resolveEndpoint } from '../mqtt/endpoint.ts';
import { SECOND_MS } from '../time/clock.ts';
import { type DoctorContext, ENVIRONMENT_FILE, type SiteExamination } from './examination.ts';
import { asSentence, type Finding, failure, ok } from './finding.ts';

const SUBJECT = 'broker';
const LOGIN_TIMEOUT_MS = 5 * SECOND_MS;
/** "Bad user name or password" and "not authorised" in MQTT 3.1.1. */
const LOGIN_REFUSALS: unknown[] = [4, 5];

export async function checkBroker(examination: SiteExamination): Promise<Finding> {
  const { site, service } = examination;
  const { url } = site.mqtt;
  let message = 'Casement runs its own, which only this machine can reach.';
  if (url !== undefined) {
    try {
      const endpoint = await endpointOf(examination, url);
      await logIn(endpoint);
      message = `${endpoint.label} accepts the login.`;
    } catch (error) {
      return failure(SUBJECT, asSentence(messageOf(error)), adviceOn((error as Error).cause));
    }
  }
  if (service.is !== 'running' || service.status.isBrokerConnected) return ok(SUBJECT, message);
  return failure(
    SUBJECT,
    `${message} Yet the service has no link to it.`,
    'Run "sudo systemctl restart casement", which a change to "mqtt" needs, and read "journalctl -u casement".',
  );
}

export function endpointOf(
  { site, machine, configPath, environment }: SiteExamination,
  url: string,
): Promise<Endpoint> {
  return resolveEndpoint({ ...site.mqtt, url }, machine.pathOf(dirname(configPath)), environment);
}

export function serviceEnvironment({ machine, isForUnit, environment }: DoctorContext): NodeJS.ProcessEnv {
  if (!isForUnit) return environment;
  const settings = (machine.read(ENVIRONMENT_FILE) ?? '').matchAll(/^\s*(\w+)=(["']?)(.*?)\2\s*$/gm);
  return Object.fromEntries([...settings].map(([, name, , value]) => [name, value]));
}

/** With the service's client id it would knock the service off, and a will would then report it offline. */
function logIn({ label, username, password, openSocket }: Endpoint): Promise<void> {
  const socket = openSocket();
  const client = new clientModule.default(() => socket, {
    clientId: `doctor-${randomBytes(6).toString('hex')}`,
    username,
    // Under DEBUG=*, text and the library's log would each show it.
    password: password === undefined ? undefined : Buffer.from(password),
    log: () => {},
    connectTimeout: LOGIN_TIMEOUT_MS,
    reconnectPeriod: 0,
  });
  return new Promise<void>((resolve, reject) => {
    const fail = (cause: Error): void =>
      reject(new Error(`No link to ${label}: ${cause.message || codeOf(cause)}`, { cause }));
    socket.on('error', fail);
    client.on('error', fail);
    client.on('close', () => fail(new Error('it hung up')));
    client.on('connect', () => resolve());
  }).finally(() => client.end(true));
}

function adviceOn(cause: unknown): string {
  const code = codeOf(cause);
  if (cause === undefined) return 'Correct "mqtt" in the site file.';
  if (LOGIN_REFUSALS.includes(code))
    return `Check the username and password, in "mqtt" or ${ENVIRONMENT_FILE}.`;
  if (/CERT|SIGNATURE/.test(String(code))) return 'Check "caFile", the host name in "url", and the clock.';
  return 'Check the host and port in "url", whether it needs mqtts://, and that the broker is running.';
}
