import { frozen } from '../frozen.ts';
import { checkId } from '../ids.ts';
import { MAX_WAITING_SIGNALS, noRoomForSignals } from '../signals.ts';
import { classNameIn, type Signal, type Step } from '../state-class.ts';
import { announce, type SqlQuery } from './query.ts';

const SIGNALS_PER_COUNT = 1000;

export function topicOfClass(name: string): string {
  return `class/${name}`;
}

/** Throws for text that the database would refuse, or give back changed. */
export function checkAddress(address: string): void {
  const name = classNameIn(address);
  checkId("A class's name", name);
  checkId("An object's id", address.slice(name.length + 1));
}

/** Throws unless the step can be saved. */
export function checkStep({ signals = [], timers = {} }: Step<unknown, unknown>): void {
  for (const { to } of signals) checkAddress(to);
  for (const name in timers) checkId("A timer's name", name);
}

/** `undefined` if there is no such object. */
export async function readState(query: SqlQuery, address: string): Promise<unknown> {
  const [row] = await query<{ state: unknown }>('SELECT state FROM casement.objects WHERE address = $1', [
    address,
  ]);
  return row && frozen(row.state);
}

export async function writeState(query: SqlQuery, address: string, state: unknown): Promise<void> {
  await query('INSERT INTO casement.objects VALUES ($1, $2) ON CONFLICT (address) DO UPDATE SET state = $2', [
    address,
    JSON.stringify(state),
  ]);
}

/** The caller holds the object's lock, so its signals are numbered and committed in the order sent. */
export async function saveStep(
  query: SqlQuery,
  address: string,
  step: Step<unknown, unknown>,
): Promise<void> {
  await addSignals(query, step.signals ?? []);
  if (step.isFinal) {
    await query('DELETE FROM casement.objects WHERE address = $1', [address]);
    await query('DELETE FROM casement.events WHERE address = $1 AND timer IS NOT NULL', [address]);
    return;
  }
  await writeState(query, address, step.state);
  for (const [name, timer] of Object.entries(step.timers ?? {})) {
    await query('DELETE FROM casement.events WHERE address = $1 AND timer = $2', [address, name]);
    if (!timer) continue;
    await query(
      'INSERT INTO casement.events (address, timer, event, due_ms) VALUES ($1, $2, $3, casement.now_ms() + $4)',
      [address, name, JSON.stringify(timer.event), timer.afterMs],
    );
    await announce(query, topicOfClass(classNameIn(address)));
  }
}

export async function addSignals(query: SqlQuery, signals: readonly Signal[]): Promise<void> {
  if (signals.length === 0) return;
  await query(
    `INSERT INTO casement.events (address, event, due_ms)
     SELECT address, event, casement.now_ms()
     FROM unnest($1::text[], $2::json[]) WITH ORDINALITY AS signal (address, event, place) ORDER BY place`,
    [signals.map(({ to }) => to), signals.map(({ event }) => JSON.stringify(event))],
  );
  for (const name of new Set(signals.map(({ to }) => classNameIn(to))))
    await announce(query, topicOfClass(name));
}

/** Counts the signals that wait only now and then, so each process can pass the limit by a thousand. */
export class SignalRoom {
  private left = 0;

  async reserve(query: SqlQuery, count: number): Promise<void> {
    if (this.left < count) {
      const [row] = await query<{ count: number }>(
        'SELECT count(*) FROM casement.events WHERE timer IS NULL',
      );
      this.left = Math.max(0, Math.min(count + SIGNALS_PER_COUNT, MAX_WAITING_SIGNALS - (row?.count ?? 0)));
    }
    if (this.left < count) throw noRoomForSignals();
    this.left -= count;
  }
}
