import type { Log } from '../common/log.ts';
import { CYCLE_STREAM, ROOM_CYCLES_PER_BATCH, wordedCycle } from '../history/cycle-record.ts';
import { Archive, cursorOf } from '../store/archive.ts';
import type { PostgresDatabase } from '../store/postgres/database.ts';
import { Outage } from '../store/postgres/loop.ts';
import type { SqlQuery } from '../store/postgres/query.ts';
import type { StoredRecord } from '../store/storage.ts';
import type { Cell, Store } from '../store/store.ts';
import { type Clock, isoTime, type Timer } from '../time/clock.ts';
import { sqlText } from './schema.ts';

export interface FleetArchiveParts {
  gatewayName: string;
  roomCount(): number;
  store: Store;
  database: PostgresDatabase;
  clock: Clock;
  log: Log;
}

/** Copies a gateway's cycles to PostgreSQL. A cycle names itself, so one that is sent again changes nothing. */
export class FleetArchive {
  private readonly archive: Archive;
  private readonly cursor: Cell<number>;
  private readonly outage: Outage;
  private pause: Timer | undefined;
  private hasSent = false;
  private isClosed = false;

  constructor(private readonly parts: FleetArchiveParts) {
    const { store, database, log } = parts;
    this.cursor = cursorOf(store, database.label);
    this.outage = new Outage('Archiving history', log);
    this.archive = new Archive(store, {
      name: database.label,
      stream: CYCLE_STREAM,
      get batchSize() {
        return Math.ceil(ROOM_CYCLES_PER_BATCH / parts.roomCount());
      },
      isReady: () => !this.pause,
      send: (records) => this.send(records),
      onFailure: (error) => this.pauseAfter(error),
    });
    this.archive.wake();
  }

  /** What is under way goes again at the next start. */
  close(): Promise<void> {
    this.isClosed = true;
    this.pause?.cancel();
    return this.archive.close();
  }

  private async send(records: StoredRecord[]): Promise<void> {
    const { database, gatewayName } = this.parts;
    await database.transaction(async (query) => {
      await this.rewindIfForgotten(query);
      await query(
        `INSERT INTO casement.cycles (gateway, time, run, number, sequence, record)
         SELECT $1, * FROM jsonb_to_recordset($2)
           AS cycle (time timestamptz, run text, number bigint, sequence bigint, record jsonb)
         ON CONFLICT DO NOTHING`,
        [gatewayName, jsonOf(records.map(rowOf))],
      );
      // A mark left by an earlier card would hide a loss, so each start sets it afresh. After that it only rises,
      // or two gateways of one name would rewind each other at every cycle.
      await query(
        `INSERT INTO casement.gateways AS known VALUES ($1, $2, now()) ON CONFLICT (gateway) DO UPDATE
         SET sequence = CASE WHEN $3 THEN greatest(known.sequence, $2) ELSE $2 END, heard_at = now()`,
        [gatewayName, records.at(-1)?.sequence, this.hasSent],
      );
    });
    this.hasSent = true;
    this.outage.end();
  }

  /** A database that was restored, replaced or failed over has lost what it once confirmed. */
  private async rewindIfForgotten(query: SqlQuery): Promise<void> {
    const sql = 'SELECT sequence FROM casement.gateways WHERE gateway = $1';
    const [{ sequence } = { sequence: 0 }] = await query<{ sequence: number }>(sql, [this.parts.gatewayName]);
    if (sequence >= (this.cursor.get() ?? 0)) return;
    this.cursor.set(sequence);
    throw new Error('The database lacks records that it had confirmed, so they go again.');
  }

  private pauseAfter(error: unknown): void {
    if (this.isClosed) return;
    this.pause = this.parts.clock.after(this.outage.note(error), () => {
      this.pause = undefined;
      this.archive.wake();
    });
  }
}

function rowOf({ sequence, wallMs, body }: StoredRecord): object {
  const { run, number, ...record } = wordedCycle(body);
  return { time: isoTime(wallMs), run, number, sequence, record };
}

/** `JSON.stringify` writes what SQL cannot hold as an escape, so text with no such escape needs no second look. */
function jsonOf(rows: object[]): string {
  const json = JSON.stringify(rows);
  if (!json.includes('\\u')) return json;
  return JSON.stringify(rows, (_, value: unknown) => (typeof value === 'string' ? sqlText(value) : value));
}
