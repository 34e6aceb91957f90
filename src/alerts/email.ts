import { Socket } from 'node:net';
import { createTransport } from 'nodemailer';
import { readCertificates, readLogin } from '../common/credentials.ts';
import { codeOf, messageOf } from '../common/errors.ts';
import { isLoopback } from '../common/loopback.ts';
import type { EmailOptions } from '../config/alert-options.ts';
import { textOf } from './message.ts';
import type { Failure, Transport } from './transport.ts';

const MAX_TEXT_BYTES = 50_000;

/** Sends plain text, on a new connection each time. */
export async function emailTransport(options: EmailOptions, folder: string): Promise<Transport> {
  const url = new URL(options.url);
  const { username: user, password: pass } = readLogin(options, url, folder, {});
  const secure = url.protocol === 'smtps:';
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const settings = {
    host,
    port: Number(url.port) || (secure ? 465 : 587),
    secure,
    // A password never crosses a network in the clear.
    requireTLS: options.caFile !== undefined || (pass !== undefined && !isLoopback(host)),
    tls: options.caFile ? { secureContext: await readCertificates(options, folder, 'channel’s') } : {},
    ...(pass !== undefined && { auth: { user: user ?? options.from, pass } }),
  };
  // The library cannot be told to give up, so it gets a socket that can be taken away.
  const mailerUntil = (signal: AbortSignal): ReturnType<typeof createTransport> => {
    const socket = new Socket().on('error', () => {});
    const hangUp = (): void => void (signal.aborted && socket.destroy());
    signal.addEventListener('abort', hangUp);
    return createTransport({ ...settings, socket: socket.on('connect', hangUp) });
  };

  return {
    send: (message, signal) =>
      mailerUntil(signal)
        .sendMail({
          from: { name: 'Casement', address: options.from },
          to: options.to,
          subject: message.title,
          text: textOf(message, MAX_TEXT_BYTES),
          priority: message.priority === 'fire' ? 'high' : 'normal',
          // This keeps out-of-office replies away.
          headers: { 'Auto-Submitted': 'auto-generated' },
        })
        .then(
          ({ rejected = [] }): Failure | undefined =>
            rejected.length > 0
              ? { trouble: 'recipient', detail: `${rejected.length} of ${options.to.length} refused` }
              : undefined,
          failureOf,
        ),
    probe: (signal) =>
      mailerUntil(signal)
        .verify()
        .then(() => undefined, failureOf),
  };
}

function failureOf(error: unknown): Failure {
  const { responseCode = 0 } = error as { responseCode?: number };
  const code = codeOf(error) ?? 'no link';
  // The library gives every fault of a socket one code, so only its words tell of a certificate.
  if (code === 'ETLS' || (code === 'ESOCKET' && /certificate|SSL|TLS/.test(messageOf(error))))
    return { trouble: 'untrusted', detail: code };
  const trouble = code === 'EAUTH' || responseCode >= 500 ? 'refused' : 'unreachable';
  return { trouble, detail: responseCode ? `status ${responseCode}` : code };
}
