import { isDeepStrictEqual } from 'node:util';
import { silentLog as log } from '../../src/common/log.ts';
import { CYCLE_STREAM, type CycleRecord } from '../../src/history/cycle-record.ts';
import { FleetArchive } from '../../src/postgres/fleet-archive.ts';
import { openFleetSession } from '../../src/postgres/link.ts';
import { cursorOf } from '../../src/store/archive.ts';
import { type Address, resolveAddress } from '../../src/store/postgres/address.ts';
import type { StoredRecord } from '../../src/store/storage.ts';
import { Store } from '../../src/store/store.ts';
import { VolatileStorage } from '../../src/store/volatile-storage.ts';
import { DAY_MS, MINUTE_MS, SECOND_MS, sleep } from '../../src/time/clock.ts';
import { realClock as clock } from '../../src/time/real-clock.ts';
import { Postgres } from '../../test/support/postgres.ts';
import { openNoisySchool } from '../speed/noisy-school.ts';

const GATEWAYS = 200;
const ROOMS = 12;
/** Each gateway records this many before the crash, as many again as it happens, and a third lot during the outage. */
const CYCLES_PER_PHASE = 20;
const MAX_CATCH_UP_MS = 2 * MINUTE_MS;

interface Sender {
  record(): void;
  unconfirmed(): number;
  close(): void;
}

/**
 * Crashes PostgreSQL while gateways are writing to it, and compares the archive with their journals. Each gateway
 * has its own store, archive and connection, and replays its own stretch of a simulated school's day.
 */
export async function archiveHasEachOnce(): Promise<{ hasPassed: boolean; finding: string }> {
  const day = await recordSchoolDay();
  const server = await Postgres.started([`max_connections = ${GATEWAYS + 20}`, 'fsync = on']);
  const expected = new Map<string, unknown>();
  const senders: Sender[] = [];
  try {
    const options = await server.createDatabase();
    const address = await resolveAddress(options, '.', {});
    for (let index = 0; index < GATEWAYS; index += 1) {
      const first = Math.floor(((day.length - 3 * CYCLES_PER_PHASE) * index) / GATEWAYS);
      senders.push(await startSender(`gateway-${index}`, address, day.slice(first), expected));
    }
    const unconfirmed = (): number => senders.reduce((sum, sender) => sum + sender.unconfirmed(), 0);
    const catchUp = async (): Promise<void> => {
      const deadlineMs = clock.monotonicMs() + MAX_CATCH_UP_MS;
      while (unconfirmed() > 0 && clock.monotonicMs() < deadlineMs) await sleep(clock, 2);
    };
    const record = async (afterEachCycle: () => Promise<void>): Promise<void> => {
      for (let count = 0; count < CYCLES_PER_PHASE; count += 1) {
        for (const sender of senders) sender.record();
        await afterEachCycle();
      }
    };
    const pause = (): Promise<void> => sleep(clock, 10);

    const writingSeconds = await secondsFor(() => record(catchUp));
    await Promise.all([record(pause), sleep(clock, 50).then(() => server.crash())]);
    await record(pause);
    const backlog = unconfirmed();
    await server.start();
    await catchUp();

    const rows = await server.sql(options.url, 'SELECT gateway, number, record FROM casement.cycles');
    const found = new Map(rows.map(({ gateway, number, record }) => [`${gateway} ${number}`, record.rooms]));
    const wrong = [...expected].filter(([id, rooms]) => !isDeepStrictEqual(found.get(id), rooms)).length;
    const [size] = await server.sql(options.url, "SELECT pg_total_relation_size('casement.cycles') AS bytes");
    const readingSeconds = await secondsFor(() =>
      server.sql(options.url, 'SELECT gateway, room, max(co2) FROM casement.history GROUP BY 1, 2'),
    );
    return {
      hasPassed: wrong === 0 && rows.length === expected.size,
      finding: [
        `After a PostgreSQL crash the archive has ${rows.length} cycles of ${expected.size}, ${wrong} missing or changed, ${rows.length - found.size} twice. ${backlog} waited for the restart.`,
        `It takes ${Math.round(size?.bytes / rows.length / ROOMS)} bytes per room and cycle, with indexes.`,
        `Written: ${Math.round((GATEWAYS * CYCLES_PER_PHASE) / writingSeconds)} cycles/s, one to a commit. Read: ${Math.round((rows.length * ROOMS) / readingSeconds)} room records/s.`,
      ].join(' '),
    };
  } finally {
    for (const sender of senders) sender.close();
    await server.remove();
  }
}

async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const startMs = clock.monotonicMs();
  await work();
  return (clock.monotonicMs() - startMs) / SECOND_MS;
}

async function recordSchoolDay(): Promise<StoredRecord[]> {
  const cycles = DAY_MS / MINUTE_MS;
  const school = await openNoisySchool(ROOMS, new VolatileStorage(cycles));
  school.gateway.start();
  await school.clock.advance(DAY_MS);
  const records = await school.gateway.store.read(CYCLE_STREAM, 0, cycles);
  school.gateway.halt();
  // As a disk would give them back.
  return JSON.parse(JSON.stringify(records));
}

async function startSender(
  gatewayName: string,
  address: Address,
  cycles: StoredRecord[],
  expected: Map<string, unknown>,
): Promise<Sender> {
  const most = 3 * CYCLES_PER_PHASE;
  const store = await Store.open({
    storage: new VolatileStorage(most),
    clock,
    log,
    maxWaitingRecords: most,
  });
  const { database } = openFleetSession(address, clock, log);
  const archive = new FleetArchive({ gatewayName, roomCount: () => ROOMS, store, database, clock, log });
  let recorded = 0;
  return {
    record() {
      const { wallMs, body } = cycles[recorded++] as StoredRecord;
      const cycle = { ...(body as CycleRecord), run: gatewayName };
      expected.set(`${gatewayName} ${cycle.number}`, cycle.rooms);
      store.append({ stream: CYCLE_STREAM, wallMs, body: cycle });
      store.commitSoon();
    },
    unconfirmed: () => recorded - (cursorOf(store, database.label).get() ?? 0),
    close() {
      void archive.close();
      database.close();
    },
  };
}
