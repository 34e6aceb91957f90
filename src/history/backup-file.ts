import { createReadStream, createWriteStream } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { codeOf, InputError, messageOf } from '../common/errors.ts';
import { isDamage, SqliteDatabase } from '../store/sqlite/database.ts';
import type { Batch } from '../store/storage.ts';

const SQLITE_MAGIC = 'SQLite format 3\0';
const SQLITE_HEADER_BYTES = 100;
const LABEL_KEY = 'backup';
/** Holds a container's last sequence, by which its consumers tell a repeat from news. */
const CONTAINER_KEY = /^container:[^/]+$/;
/** These hold the key of the page's tokens, old values of the site file, and what was owed to alert channels. */
const SECRET_KEY = /^(web|alerts)\//;
const NOTHING: Batch = { records: [], state: [], settled: [], scheduled: [] };

type Change = Batch['state'][number];

/** What a backup holds besides the service's data. */
export interface BackupManifest {
  wallMs: number;
  siteText: string;
  /** If the backup holds no secrets, these are the site file's keys that lack theirs. */
  leftOut?: string[];
  /** These are the calendars that were uploaded on the page, in base64. */
  uploads?: string[];
}

/** A backup is a labelled copy of the database, in gzip for its checksum. */
export async function wrapBackup(copyPath: string, label: BackupManifest, backupPath: string): Promise<void> {
  withDatabase(copyPath, (database) => {
    if (label.leftOut) database.eraseState((key) => SECRET_KEY.test(key));
    database.write({ ...NOTHING, state: [[LABEL_KEY, label]] });
  });
  const backup = createWriteStream(backupPath, { mode: 0o600, flush: true });
  await pipeline(createReadStream(copyPath), createGzip({ level: 1 }), backup);
}

/** Checks a backup, and makes of it a database that a service can start on, with sequences above the one given. */
export async function unwrapBackup(
  backupPath: string,
  databasePath: string,
  now: { wallMs: number; usedSequence: number },
): Promise<BackupManifest> {
  const refusal = (cause: string): InputError =>
    new InputError(`${backupPath} is damaged, or is no Casement backup: ${cause}. Nothing was changed.`);
  const { bavail, bsize } = await statfs(dirname(databasePath));
  // The wrong archive, or one that is too large, must not fill the card.
  async function* checked(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let [bytes, declaredBytes] = [0, 0];
    for await (const chunk of chunks) {
      if (bytes === 0) declaredBytes = databaseBytesOf(chunk);
      if (declaredBytes === 0) throw refusal('it holds no database');
      bytes += chunk.length;
      if (Math.max(bytes, declaredBytes) > bavail * bsize)
        throw new InputError(
          `${backupPath} needs more than the ${Math.floor((bavail * bsize) / 1e6)} MB that the disk has free. Nothing was changed.`,
        );
      yield chunk;
    }
  }
  try {
    await pipeline(
      createReadStream(backupPath),
      createGunzip(),
      checked,
      createWriteStream(databasePath, { mode: 0o600, flush: true }),
    );
    return withDatabase(databasePath, (database) => {
      database.check();
      const { state, lastSequence } = database.snapshot();
      const label = new Map(state).get(LABEL_KEY) as BackupManifest | undefined;
      if (typeof label?.siteText !== 'string') throw refusal('it has no label');
      // Windows have moved since, and one with no saved position finds it by closing.
      const untrusted = state.filter(([key]) => key === LABEL_KEY || key.startsWith('window/'));
      const counters = state.filter(([key, value]) => CONTAINER_KEY.test(key) && typeof value === 'number');
      // A lost card's last sequence is unknown, but none gets as far as the date in milliseconds.
      const sequence = Math.max(lastSequence + 1, now.usedSequence + 1, now.wallMs);
      database.write({
        ...NOTHING,
        records: [{ sequence, stream: 'restore', wallMs: now.wallMs, body: { backupWallMs: label.wallMs } }],
        state: [
          ...untrusted.map(([key]): Change => [key, undefined]),
          ...counters.map(([key, last]): Change => [key, Math.max(Number(last), sequence)]),
        ],
      });
      return label;
    });
  } catch (error) {
    throw codeOf(error)?.startsWith('Z_') || isDamage(error) ? refusal(messageOf(error)) : error;
  }
}

/** Reads the size that a database's header gives, as page size times page count. It is 0 for any other file. */
function databaseBytesOf(start: Buffer): number {
  const isDatabase = start.length >= SQLITE_HEADER_BYTES && start.indexOf(SQLITE_MAGIC) === 0;
  return isDatabase ? start.readUInt16BE(16) * start.readUInt32BE(28) : 0;
}

function withDatabase<Result>(path: string, work: (database: SqliteDatabase) => Result): Result {
  const database = new SqliteDatabase(path);
  try {
    return work(database);
  } finally {
    database.close();
  }
}
