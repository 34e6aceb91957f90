import type sqlite from 'node-sqlite3-wasm';
import { InputError } from '../../common/errors.ts';
import { TIMELINE_KEY } from '../timeline.ts';
import { ensureDigestTable } from './digests.ts';
import { segmentTables } from './segment-tables.ts';
import { ensureTimeIndex } from './time-index.ts';

/**
 * Format 2 added the tables of sealed hours. Format 3 has the same tables, but its records hold reasons and alarms
 * as codes, which earlier releases would misread. Older records are not rewritten: their reader upgrades them.
 */
export const FORMAT_VERSION = 3;
const FIRST_WITH_SEGMENTS = 2;
/** Every commit writes several whole pages, so small ones spare the card. They take effect in a new file only. */
const FILE_LAYOUT = 'PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL';

const SCHEMA = `
  CREATE TABLE records (
    sequence INTEGER PRIMARY KEY, stream TEXT NOT NULL, wall_ms INTEGER NOT NULL, deflated_json BLOB NOT NULL
  );
  CREATE TABLE state (key TEXT PRIMARY KEY, revision INTEGER NOT NULL, json TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE deliveries (
    consumer TEXT, key TEXT, due_ms INTEGER NOT NULL, json TEXT NOT NULL, epoch INTEGER NOT NULL,
    attempts INTEGER NOT NULL, PRIMARY KEY (consumer, key)
  ) WITHOUT ROWID;
`;

/** Deliveries that were due by the wall clock keep their times, on a timeline that starts level with it. */
const ADOPT_TIMELINE = `
  INSERT INTO state
    SELECT '${TIMELINE_KEY}', 1, json_object('nowMs', max(due_wall_ms - delay_ms), 'offsetMs', 0, 'epoch', 0)
    FROM deliveries HAVING count(*) > 0;
  ALTER TABLE deliveries RENAME due_wall_ms TO due_ms;
  ALTER TABLE deliveries DROP delay_ms;
  ALTER TABLE deliveries ADD epoch INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE deliveries ADD attempts INTEGER NOT NULL DEFAULT 0;
`;

/** Brings a new or older file to the present format. One that is only read is made to look so. */
export function adoptFormat(connection: sqlite.Database, path: string, isReadOnly: boolean): void {
  // This build never rolls back a leftover journal, so only WAL survives a kill; and without the
  // exclusive lock it answers a request for WAL with "delete".
  connection.exec('PRAGMA locking_mode = EXCLUSIVE');
  const version = Number(connection.all('PRAGMA user_version')[0]?.user_version);
  if (version > FORMAT_VERSION) {
    throw new InputError(
      `${path} has format ${version}, and this Casement reads up to ${FORMAT_VERSION}. Upgrade Casement.`,
    );
  }
  if (!isReadOnly) prepareToWrite(connection, version);
  else if (version < FIRST_WITH_SEGMENTS) connection.exec(segmentTables('temp'));
  ensureDigestTable(connection, isReadOnly ? 'temp' : 'main');
}

function prepareToWrite(connection: sqlite.Database, version: number): void {
  if (version === 0) connection.exec(FILE_LAYOUT);
  const [journal] = connection.all('PRAGMA journal_mode = WAL');
  if (journal?.journal_mode !== 'wal') throw new Error('SQLite refused its write-ahead log');
  connection.exec('PRAGMA synchronous = FULL; PRAGMA cache_size = -256');
  if (version < FORMAT_VERSION) {
    const tables = `${version === 0 ? SCHEMA : ''} ${version < FIRST_WITH_SEGMENTS ? segmentTables('main') : ''}`;
    connection.exec(`BEGIN; ${tables} PRAGMA user_version = ${FORMAT_VERSION}; COMMIT`);
  }
  if (connection.all('PRAGMA table_info(deliveries)').some(({ name }) => name === 'delay_ms'))
    connection.exec(`BEGIN; ${ADOPT_TIMELINE} COMMIT`);
  ensureTimeIndex(connection, 'main');
}
