import type { Socket } from 'node:net';
import { join } from 'node:path';
import { codeOf, InputError, messageOf } from '../common/errors.ts';
import { readLine } from '../common/read-line.ts';
import { type Answers, answer, parseQuery, type Query, type Reply } from '../gateway/queries.ts';
import { MOST_REPLY_BYTES } from '../gateway/query-server.ts';
import { storedSource } from '../gateway/stored-source.ts';
import { connectToClaimant } from '../store/sqlite/folder-claim.ts';
import { DATABASE_NAME } from '../store/sqlite/sqlite-storage.ts';
import { SECOND_MS, sleep } from '../time/clock.ts';
import { realClock as clock } from '../time/real-clock.ts';

const LONGEST_WAIT_MS = 15 * SECOND_MS;
const RETRY_MS = 100;

/** Asks the service that runs on a data folder or, if none does, its database. The folder is never changed. */
export async function askGateway<Asked extends Query>(
  dataFolder: string,
  query: Asked,
): Promise<Answers[Asked['kind']]> {
  parseQuery(query);
  const deadlineMs = clock.monotonicMs() + LONGEST_WAIT_MS;
  // A service that is starting, stopping or busy gives no reply, and is soon past that.
  while (clock.monotonicMs() < deadlineMs) {
    const reply = await askOnce(dataFolder, query, deadlineMs).catch((error: unknown) => {
      throw withAdvice(error, dataFolder);
    });
    if (reply && 'value' in reply) return reply.value as Answers[Asked['kind']];
    if (reply) throw reply.isInputError ? new InputError(reply.error) : new Error(reply.error);
    await sleep(clock, RETRY_MS);
  }
  throw new Error(`The service on ${dataFolder} is running, but does not answer.`);
}

async function askOnce(folder: string, query: Query, deadlineMs: number): Promise<Reply | undefined> {
  const socket = await connectToClaimant(folder);
  if (socket) return exchange(socket, query, deadlineMs);
  // On demand, since SQLite takes longer to load than the service takes to answer.
  const { readInPlace } = await import('../store/sqlite/read-in-place.ts');
  return readInPlace(join(folder, DATABASE_NAME), (database) => answer(storedSource(database, clock), query));
}

async function exchange(socket: Socket, query: Query, deadlineMs: number): Promise<Reply | undefined> {
  const timer = clock.after(deadlineMs - clock.monotonicMs(), () => socket.destroy());
  try {
    socket.write(`${JSON.stringify(query)}\n`);
    const line = await readLine(socket, MOST_REPLY_BYTES);
    return line === undefined ? undefined : JSON.parse(line);
  } finally {
    timer.cancel();
    socket.destroy();
  }
}

function withAdvice(error: unknown, folder: string): Error {
  if (error instanceof InputError) return error;
  // Trouble with the temporary folder says nothing about the data folder.
  const code = (error as NodeJS.ErrnoException).syscall === 'mkdtemp' ? undefined : codeOf(error);
  if (code === 'ENOENT' || code === 'ENOTDIR')
    return new InputError(`There is no Casement data in ${folder}. Name the service's folder with --data.`);
  if (code === 'EACCES')
    return new InputError(`This user may not read ${folder}. Use sudo, or run as the service's user.`);
  return new Error(`Cannot read the data in ${folder}: ${messageOf(error)}.`);
}
