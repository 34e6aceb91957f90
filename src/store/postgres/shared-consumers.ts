import { randomUUID } from 'node:crypto';
import { messageOf } from '../../common/errors.ts';
import { isObject } from '../../common/is-object.ts';
import type { ContainerEvent, Subscribing, Worker } from '../containers/consumable.ts';
import type { Kind } from '../containers/entries.ts';
import { laneNamer } from '../containers/lanes.ts';
import { limitsOf } from '../containers/pacing.ts';
import { type ContainerTransaction, RENEWAL_MS, type SavedSelector } from './change.ts';
import { Loop } from './loop.ts';
import { entryIn, type QueuedEntry } from './queue-rows.ts';
import type { PostgresSession } from './session.ts';
import { type MakeChange, SharedPump } from './shared-pump.ts';

export interface SharedConsumer {
  /** Resolves once what it held is free for others. */
  close(): Promise<void>;
}

export interface ConsumerContext {
  session: PostgresSession;
  container: string;
  change: MakeChange;
}

export function startWorker(
  { session, container, change }: ConsumerContext,
  { work, onGiveUp, ...task }: Worker,
): SharedConsumer {
  const finish = async (open: ContainerTransaction, result: unknown): Promise<unknown> =>
    result === undefined || result === null ? undefined : open.put(result);
  const pump: SharedPump = new SharedPump(session, change, {
    ...task,
    name: `A worker of container ${container}`,
    queue: container,
    batchSize: 1,
    work: ([row], signal) => row && work(entryIn(row), signal),
    finish,
    async giveUp(row, failure) {
      const event = entryIn(row);
      let reason = failure;
      try {
        if (onGiveUp)
          return void (await pump.remove([row], (open) => finish(open, onGiveUp(event, failure))));
      } catch (error) {
        reason += `, and then ${messageOf(error)}`;
      }
      if (await pump.setAside(row)) session.onUndelivered({ to: `container:${container}`, event, reason });
    },
  });
  return pump;
}

/** Writers copy each event that the saved selector picks to the subscriber's own queue, which is then pumped. */
export async function startSubscriber(
  { session, container, change }: ConsumerContext,
  { name, selector, work, writesBack, pacing, batchSize }: Subscribing & { selector: SavedSelector },
): Promise<SharedConsumer> {
  // A subscription that is saved, and then refused by its pump, would fill up unread.
  limitsOf(pacing, batchSize);
  laneNamer(pacing.fifo ?? false);
  const queue = `${container}/${name ?? randomUUID()}`;
  const to = `container:${container}`;
  const label = `Subscriber ${name === undefined ? '' : `${name} `}of container ${container}`;
  const save = (): Promise<unknown> =>
    change(({ query }) =>
      query(
        `INSERT INTO casement.queues (name, container, selector, renewed_ms)
         VALUES ($1, $2, $3, CASE WHEN $4 THEN casement.now_ms() END) ON CONFLICT (name) DO UPDATE SET selector = $3`,
        [queue, container, JSON.stringify(selector), name === undefined],
      ),
    );
  await save();

  const pump: SharedPump = new SharedPump(session, change, {
    name: label,
    queue,
    matches: () => true,
    pacing,
    batchSize,
    work: (rows, signal) => work(rows.map(eventIn), signal),
    finish: async (open, result) => writesBack && isObject(result) && open.put(result),
    async giveUp(row, reason) {
      if (await pump.remove([row])) session.onUndelivered({ to, event: eventIn(row), reason });
    },
  });
  if (name !== undefined) return pump;

  const renewal = new Loop(label, session, async () => {
    const sql = 'UPDATE casement.queues SET renewed_ms = casement.now_ms() WHERE name = $1 RETURNING name';
    if ((await session.database.query(sql, [queue])).length > 0) return RENEWAL_MS;
    await save();
    session.onUndelivered({
      to,
      event: null,
      reason: 'a subscriber was out of touch too long, and missed events',
    });
    return RENEWAL_MS;
  });
  return {
    async close() {
      await Promise.all([renewal.close(), pump.close()]);
      // Or it lapses by itself.
      await change((open) => open.drop(queue)).catch(() => {});
    },
  };
}

function eventIn(row: QueuedEntry): ContainerEvent<unknown> {
  return Object.freeze({ kind: row.kind as Kind, ...entryIn(row) });
}
