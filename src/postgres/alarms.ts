import { alarmBoard, type ListedAlarm } from '../alarms/board.ts';
import { type AlarmSource, AlarmTracker, wordedEpisode } from '../alarms/tracker.ts';
import type { PostgresDatabase } from '../store/postgres/database.ts';
import { Loop } from '../store/postgres/loop.ts';
import type { PostgresSession } from '../store/postgres/session.ts';
import { SharedPopulation } from '../store/postgres/shared-population.ts';
import { HOUR_MS } from '../time/clock.ts';
import { sqlText } from './schema.ts';

/** A gateway reports this often even with no news, so that a database that was restored or replaced is put right. */
const MAX_SILENCE_MS = HOUR_MS;

/** Keeps a gateway's board in the database in step with its alarms. Returns what stops it. */
export function storeAlarms(
  gateway: AlarmSource,
  gatewayName: string,
  session: PostgresSession,
): () => Promise<void> {
  const loop = new Loop('Reporting alarms', session, async () => {
    const board = await new SharedPopulation(session, alarmBoard).open(gatewayName);
    await tracker.deliver((tracked) => {
      const episodes = tracked
        .map(wordedEpisode)
        .map((episode) => ({ ...episode, message: sqlText(episode.message) }));
      return board.send({ type: 'report', episodes, wallMs: session.clock.wallMs() });
    });
    return MAX_SILENCE_MS;
  });
  const tracker = new AlarmTracker(gateway, session.clock, () => loop.wake());
  return () => {
    tracker.close();
    return loop.close();
  };
}

/** Every gateway's alarms with the most pressing first, or only the one with the given id. */
export function fetchAlarms(database: PostgresDatabase, id?: string): Promise<ListedAlarm[]> {
  return database.query<ListedAlarm>(
    `SELECT id, gateway, room, code, message, raised_at AS raised, cleared_at AS cleared,
            acknowledged_by AS "acknowledgedBy", acknowledged_at AS acknowledged
     FROM casement.alarms WHERE $1::text IS NULL OR id = $1
     ORDER BY cleared_at IS NOT NULL, acknowledged_at IS NOT NULL, raised_at DESC, id`,
    [id ?? null],
  );
}
