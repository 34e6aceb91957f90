import type { Socket } from 'node:net';
import { join } from 'node:path';
import { codeOf, InputError, messageOf } from '../common/errors.ts';
import { withSqlite } from '../common/lean-wasm.ts';
import { readLine } from '../common/read-line.ts';
import { type Reply, unwrap } from '../common/reply.ts';
import { storedSource } from '../history/query-source.ts';
import { connectToClaimant } from '../store/sqlite/folder-claim.ts';
import { DATABASE_NAME } from '../store/sqlite/sqlite-storage.ts';
import { SECOND_MS, sleep } from '../time/clock.ts';
import { realClock as clock } from '../time/real-clock.ts';
import { type Answers, acceptQueries, type QueryName } from './queries.ts';
import { MAX_REPLY_BYTES, MAX_REQUEST_BYTES } from './request-server.ts';
import { Requests } from './requests.ts';

const WAIT_TIMEOUT_MS = 15 * SECOND_MS;
const RETRY_MS = 100;

/** Asks the service that runs on a data folder or, if none does, its database. The folder is never changed. */
export async function askGateway<Asked extends QueryName>(
  dataFolder: string,
  query: Asked,
): Promise<Answers[Asked['kind']]> {
  const deadlineMs = clock.monotonicMs() + WAIT_TIMEOUT_MS;
  // A service that is stopping or busy gives no reply, and is soon past that.
  while (clock.monotonicMs() < deadlineMs) {
    const reply = await askOnce(dataFolder, query, deadlineMs - clock.monotonicMs()).catch(
      (error: unknown) => {
        throw withAdvice(error, dataFolder);
      },
    );
    if (reply) return unwrap(reply);
    await sleep(clock, RETRY_MS);
  }
  throw new Error(`The service on ${dataFolder} is running, but does not answer.`);
}

export class NoService extends Error {}

/** Sends a request to the running service, once: it may not be safe to repeat. `hangUp` ends it early. */
export async function callService<Answer>(
  dataFolder: string,
  request: { kind: string } & Record<string, unknown>,
  { waitMs = WAIT_TIMEOUT_MS, hangUp }: { waitMs?: number; hangUp?: Promise<unknown> } = {},
): Promise<Answer> {
  const socket = await connectToClaimant(dataFolder).catch((error: unknown) => {
    throw withAdvice(error, dataFolder);
  });
  if (!socket) {
    throw new NoService(
      `No service is running on ${dataFolder}. Start it with "sudo systemctl start casement", or name its folder with --data.`,
    );
  }
  const exchanging = exchange(socket, request, waitMs);
  void hangUp?.then(() => socket.end());
  const reply = await exchanging;
  if (!reply) throw new Error(`The service on ${dataFolder} gave no answer. It may be stopping.`);
  return unwrap(reply);
}

async function askOnce(folder: string, query: QueryName, waitMs: number): Promise<Reply | undefined> {
  const socket = await connectToClaimant(folder);
  if (socket) return exchange(socket, query, waitMs);
  // SQLite is loaded on demand, since it takes longer to load than the service takes to answer.
  const { readInPlace } = await withSqlite(() => import('../store/sqlite/read-in-place.ts'));
  return readInPlace(join(folder, DATABASE_NAME), (database) => {
    const requests = new Requests();
    acceptQueries(requests, storedSource(database, clock));
    return requests.answer(query);
  });
}

async function exchange(socket: Socket, request: object, waitMs: number): Promise<Reply | undefined> {
  const timer = clock.after(waitMs, () => socket.destroy());
  try {
    const text = JSON.stringify(request);
    if (Buffer.byteLength(text) > MAX_REQUEST_BYTES)
      throw new InputError(`A request may have ${MAX_REQUEST_BYTES} bytes at most.`);
    socket.write(`${text}\n`);
    const line = await readLine(socket, MAX_REPLY_BYTES);
    return line === undefined ? undefined : JSON.parse(line);
  } finally {
    timer.cancel();
    socket.destroy();
  }
}

export function noDataIn(folder: string): InputError {
  return new InputError(`There is no Casement data in ${folder}. Name the service's folder with --data.`);
}

function withAdvice(error: unknown, folder: string): Error {
  if (error instanceof InputError) return error;
  // Trouble with the temporary folder says nothing about the data folder.
  const code = (error as NodeJS.ErrnoException).syscall === 'mkdtemp' ? undefined : codeOf(error);
  if (code === 'ENOENT' || code === 'ENOTDIR') return noDataIn(folder);
  if (code === 'EACCES')
    return new InputError(`This user may not read ${folder}. Use sudo, or run as the service's user.`);
  return new Error(`Cannot read the data in ${folder}: ${messageOf(error)}.`);
}
