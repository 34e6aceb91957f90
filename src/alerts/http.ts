import { once } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { connect, isIP } from 'node:net';
import { resolve } from 'node:path';
import { connect as connectSecurely } from 'node:tls';
import { readCertificates, readLogin } from '../common/credentials.ts';
import { InputError } from '../common/errors.ts';
import { readTextFile } from '../common/text-file.ts';
import type { HttpChannelOptions } from '../config/alert-options.ts';
import { type Message, textOf } from './message.ts';
import type { Transport } from './transport.ts';

const MAX_TOKEN_BYTES = 8192;
/** ntfy takes 4,096 bytes, and turns a longer message into an attachment. */
const MAX_NTFY_BYTES = 3800;
const MAX_WEBHOOK_TEXT_BYTES = 16_000;
const NTFY_PRIORITIES: Record<Message['priority'], number> = { fire: 5, urgent: 4, normal: 3, low: 2 };

/** Serves ntfy, webhooks and heartbeats. It follows no redirect, which could drop the body or pass on the login. */
export async function httpTransport(options: HttpChannelOptions, folder: string): Promise<Transport> {
  const url = new URL(options.url);
  const authorization = authorizationOf(options, url, folder);
  const trust = options.caFile ? { secureContext: await readCertificates(options, folder, 'channel’s') } : {};
  const isSecure = url.protocol === 'https:';
  // ntfy takes JSON at its root, which keeps users' text out of headers.
  const topic = url.pathname.split('/').at(-1);
  const target = options.driver === 'ntfy' ? new URL(`./${url.search}`, url) : url;
  const bodyOf = {
    ntfy: (message: Message) => ntfyBody(message, topic),
    webhook: webhookBody,
    heartbeat() {},
  }[options.driver];

  return {
    async send(message, signal) {
      const body: string | undefined = JSON.stringify(bodyOf(message));
      const headers = {
        'user-agent': 'Casement',
        ...(body && { 'content-type': 'application/json' }),
        ...(authorization && { authorization }),
      };
      const settings = { method: body ? 'POST' : 'GET', headers, signal, agent: false, ...trust };
      const { statusCode = 0 } = await new Promise<IncomingMessage>((answered, failed) => {
        (isSecure ? secureRequest : plainRequest)(target, settings, answered).on('error', failed).end(body);
      }).then((response) => response.destroy());
      if (statusCode >= 200 && statusCode < 300) return undefined;
      return { trouble: statusCode >= 500 ? 'unreachable' : 'refused', detail: `status ${statusCode}` };
    },
    async probe(signal) {
      const host = url.hostname.replace(/^\[|\]$/g, '');
      const port = Number(url.port) || (isSecure ? 443 : 80);
      const socket = isSecure
        ? connectSecurely({ host, port, servername: isIP(host) ? undefined : host, ...trust })
        : connect({ host, port });
      await once(socket, isSecure ? 'secureConnect' : 'connect', { signal }).finally(() => socket.destroy());
      return undefined;
    },
  };
}

function ntfyBody(message: Message, topic: string | undefined): object {
  const { title, priority, link } = message;
  return {
    topic,
    title,
    message: textOf(message, MAX_NTFY_BYTES),
    priority: NTFY_PRIORITIES[priority],
    click: link,
  };
}

function webhookBody(message: Message): object {
  const { gateway, time, alarms, kind, title, link } = message;
  return { gateway, time, alarms, kind, title, message: textOf(message, MAX_WEBHOOK_TEXT_BYTES), link };
}

function authorizationOf(options: HttpChannelOptions, url: URL, folder: string): string | undefined {
  const { tokenFile } = options;
  const token = tokenFile ? readTextFile(resolve(folder, tokenFile), MAX_TOKEN_BYTES).trim() : options.token;
  if (token !== undefined) {
    if (/^[!-~]+$/.test(token)) return `Bearer ${token}`;
    throw new InputError('The token must be one word, with no spaces or accents.');
  }
  const { username = '', password = '' } = readLogin(options, url, folder, {});
  return username || password
    ? `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`
    : undefined;
}
