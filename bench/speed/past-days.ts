import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CYCLE_STREAM } from '../../src/history/cycle-record.ts';
import type { StoredCycle } from '../../src/history/read-history.ts';
import { CYCLE_SUMMARISER } from '../../src/history/summariser.ts';
import { DatabaseFile } from '../../src/store/sqlite/database-file.ts';
import { DATABASE_NAME } from '../../src/store/sqlite/sqlite-storage.ts';
import { VolatileStorage } from '../../src/store/volatile-storage.ts';
import { DAY_MS, MINUTE_MS } from '../../src/time/clock.ts';
import { openNoisySchool } from './noisy-school.ts';

const RECORDS_PER_HOUR = 60;

/** Makes a data folder whose history is one simulated day, repeated until last midnight. */
export async function recordPastDays(
  folder: string,
  roomCount: number,
  days: number,
  outbox: 'sent' | 'unsent' = 'sent',
): Promise<void> {
  const storage = new VolatileStorage(Number.POSITIVE_INFINITY);
  const { gateway, clock } = await openNoisySchool(roomCount, storage);
  gateway.start();
  await clock.advance(DAY_MS);
  const day = await storage.read(CYCLE_STREAM, 0, Number.POSITIVE_INFINITY);
  await gateway.close();

  mkdirSync(folder);
  const file = new DatabaseFile(join(folder, DATABASE_NAME), CYCLE_SUMMARISER);
  file.open();
  const lastShiftMs = Math.floor((Date.now() - clock.wallMs()) / DAY_MS) * DAY_MS;
  let sequence = 0;
  for (let daysLeft = days - 1; daysLeft >= 0; daysLeft -= 1) {
    const shiftMs = lastShiftMs - daysLeft * DAY_MS;
    for (let start = 0; start < day.length; start += RECORDS_PER_HOUR) {
      const records = day
        .slice(start, start + RECORDS_PER_HOUR)
        .map((record) => shifted(record as StoredCycle, ++sequence, shiftMs));
      file.write({
        records,
        state: [['cursor/mqtt', outbox === 'sent' ? sequence : 0]],
        settled: [],
        scheduled: [],
      });
      file.seal(CYCLE_STREAM, MINUTE_MS);
    }
  }
  file.close();
}

function shifted({ stream, wallMs, body }: StoredCycle, sequence: number, shiftMs: number): StoredCycle {
  const shift = <Timed extends { wallMs: number }>(timed: Timed): Timed => ({
    ...timed,
    wallMs: timed.wallMs + shiftMs,
  });
  const rooms = body.rooms.map((room) => ({
    ...room,
    state: shift(room.state),
    changes: room.changes.map(shift),
  }));
  return { stream, sequence, wallMs: wallMs + shiftMs, body: { ...body, rooms } };
}
