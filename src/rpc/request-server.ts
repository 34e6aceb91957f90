import type { Duplex } from 'node:stream';
import { readLine } from '../common/read-line.ts';
import { failureReply, type Reply } from '../common/reply.ts';
import { type Clock, SECOND_MS, waitAtMost } from '../time/clock.ts';
import type { Requests } from './requests.ts';

export const MAX_REPLY_BYTES = 4 * 1024 * 1024;
export const MAX_REQUEST_BYTES = 64 * 1024;
const MAX_CONNECTIONS = 32;
/** A client has this long to send the request, and again to take the reply. */
const CLIENT_TIMEOUT_MS = 2 * SECOND_MS;

/**
 * Makes a handler that takes one JSON line from a connection, sends one back and hangs up. Callers that come
 * while the service starts wait for `ready`.
 */
export function requestServer(ready: Promise<Requests>, clock: Clock): (socket: Duplex) => void {
  let connections = 0;
  return (socket) => {
    socket.on('error', () => {});
    if (connections >= MAX_CONNECTIONS) {
      socket.destroy();
      return;
    }
    // A place is held until the work ends, so that clients who leave early cannot pile it up.
    connections += 1;
    void serve(ready, clock, socket).finally(() => {
      connections -= 1;
      socket.destroy();
    });
  };
}

async function serve(ready: Promise<Requests>, clock: Clock, socket: Duplex): Promise<void> {
  const hungUp = new AbortController();
  for (const event of ['end', 'close']) socket.once(event, () => hungUp.abort());
  const silence = clock.after(CLIENT_TIMEOUT_MS, () => socket.destroy());
  let reply: string;
  try {
    const line = await readLine(socket, MAX_REQUEST_BYTES).finally(() => silence.cancel());
    if (line === undefined) return;
    const value = await (await ready).answer(JSON.parse(line), hungUp.signal);
    reply = JSON.stringify({ value } satisfies Reply);
    if (Buffer.byteLength(reply) > MAX_REPLY_BYTES) throw new Error('The answer is too large to send.');
  } catch (error) {
    reply = JSON.stringify(failureReply(error));
  }
  await waitAtMost(clock, CLIENT_TIMEOUT_MS, new Promise((sent) => socket.write(`${reply}\n`, sent)));
}
