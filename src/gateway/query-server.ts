import type { Duplex } from 'node:stream';
import { InputError, messageOf } from '../common/errors.ts';
import { readLine } from '../common/read-line.ts';
import { SECOND_MS, waitAtMost } from '../time/clock.ts';
import { answer, parseQuery, type Reply } from './queries.ts';
import type { QuerySource } from './query-source.ts';

export const MOST_REPLY_BYTES = 4 * 1024 * 1024;
const MOST_QUERY_BYTES = 4096;
const MOST_CONNECTIONS = 8;
/** To send the query, and again to take the reply. */
const CLIENT_WAIT_MS = 2 * SECOND_MS;

/** Makes a handler that takes one JSON line from a connection, sends one back and hangs up. */
export function queryServer(source: QuerySource): (socket: Duplex) => void {
  let connections = 0;
  return (socket) => {
    socket.on('error', () => {});
    if (connections >= MOST_CONNECTIONS) {
      socket.destroy();
      return;
    }
    // A place is held until the work ends, so that clients who leave early cannot pile it up.
    connections += 1;
    void serve(source, socket).finally(() => {
      connections -= 1;
      socket.destroy();
    });
  };
}

async function serve(source: QuerySource, socket: Duplex): Promise<void> {
  const silence = source.clock.after(CLIENT_WAIT_MS, () => socket.destroy());
  let reply: string;
  try {
    const line = await readLine(socket, MOST_QUERY_BYTES).finally(() => silence.cancel());
    if (line === undefined) return;
    reply = JSON.stringify({ value: await answer(source, parseQuery(JSON.parse(line))) } satisfies Reply);
    if (Buffer.byteLength(reply) > MOST_REPLY_BYTES) throw new Error('The answer is too large to send.');
  } catch (error) {
    reply = JSON.stringify({
      error: messageOf(error),
      isInputError: error instanceof InputError,
    } satisfies Reply);
  }
  await waitAtMost(source.clock, CLIENT_WAIT_MS, new Promise((sent) => socket.write(`${reply}\n`, sent)));
}
