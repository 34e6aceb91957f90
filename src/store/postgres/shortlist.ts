import { KeyedQueue } from '../containers/keyed-queue.ts';
import { type Fifo, laneNamer } from '../containers/lanes.ts';
import type { Matcher } from '../containers/selector.ts';
import type { SqlQuery } from './query.ts';
import { AMONG, among, IS_FREE, lease, pagesOf, type QueuedEntry, sequencesOf } from './queue-rows.ts';

const LANES_PER_LOOK = 50;
const ROWS_PER_LANE = 20;

interface Lane {
  name: string;
  sequences: KeyedQueue<number>;
}

/**
 * The rows of a queue that one consumer selects, by lane. Each row is read and matched once. Only a lane's first
 * row can be leased, and it stays first until it is finished, so order holds across processes.
 */
export class Shortlist {
  private readonly lanes = new KeyedQueue<Lane>();
  private readonly laneNameOf: ReturnType<typeof laneNamer>;
  private lastSequence = 0;

  constructor(
    private readonly query: SqlQuery,
    private readonly queue: string,
    private readonly matches: Matcher,
    fifo: Fifo,
  ) {
    this.laneNameOf = laneNamer(fifo);
  }

  /** Leases the next batch. It is empty if all that is selected is held. */
  async claim(batchSize: number, forMs: number): Promise<QueuedEntry[]> {
    const { query, queue } = this;
    await this.readNew();
    for (let left = this.lanes.size; left > 0; left -= LANES_PER_LOOK) {
      const lanes = this.lanes.filter(() => true, Math.min(left, LANES_PER_LOOK));
      const ready = await this.readyAmong(lanes, Math.max(batchSize, ROWS_PER_LANE));
      const [first] = ready.size > 0 ? await lease(query, queue, [...ready.keys()], 1, forMs) : [];
      const lane = first && ready.get(first.sequence);
      if (!first || !lane) continue;
      this.lanes.push(lane.name, lane);
      const rest = lane.sequences.filter(() => true, batchSize).slice(1);
      return [first, ...(rest.length > 0 ? await lease(query, queue, rest, rest.length, forMs) : [])];
    }
    return [];
  }

  private async readNew(): Promise<void> {
    for await (const rows of pagesOf(this.query, this.queue, this.lastSequence)) {
      for (const { sequence, value } of rows.filter((row) => this.matches(row.value))) {
        const key = String(sequence);
        const name = this.laneNameOf({ key, value });
        const lane = this.lanes.get(name) ?? { name, sequences: new KeyedQueue<number>() };
        if (lane.sequences.size === 0) this.lanes.push(name, lane);
        lane.sequences.push(key, sequence);
      }
      this.lastSequence = Math.max(...sequencesOf(rows));
    }
  }

  /** Forgets rows that are finished, and sends busy lanes to the back. Returns the others by their first rows. */
  private async readyAmong(lanes: Lane[], rowsPerLane: number): Promise<Map<number, Lane>> {
    const ready = new Map<number, Lane>();
    for (let unsure = lanes; unsure.length > 0; ) {
      const asked = new Map(unsure.map((lane) => [lane, lane.sequences.filter(() => true, rowsPerLane)]));
      const rows = await this.query<{ sequence: number; isFree: boolean }>(
        `SELECT sequence, ${IS_FREE} AS "isFree" FROM casement.entries
         WHERE ${AMONG} AND NOT is_set_aside`,
        among(this.queue, [...asked.values()].flat()),
      );
      const isFree = new Map(rows.map((row) => [row.sequence, row.isFree]));
      unsure = [];
      for (const [lane, sequences] of asked) {
        for (const sequence of sequences) if (!isFree.has(sequence)) lane.sequences.delete(String(sequence));
        const { first } = lane.sequences;
        if (first === undefined) this.lanes.delete(lane.name);
        else if (!isFree.has(first)) unsure.push(lane);
        else if (isFree.get(first)) ready.set(first, lane);
        else this.lanes.push(lane.name, lane);
      }
    }
    return ready;
  }
}
