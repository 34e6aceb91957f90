import { fieldAt } from './conditions.ts';
import { KeyedQueue } from './keyed-queue.ts';

/** `true` keeps all in order, and `{ key }` those that have the same value in a field. */
export type Fifo = boolean | { key: string };

export interface LaneJob<Item> {
  key: string;
  /** The entry's value, in which a FIFO key is found. */
  value: unknown;
  /** The job waits until the store has made this commit. */
  commitNumber: number;
  item: Item;
}

export interface Lane<Item> {
  name: string;
  waiting: KeyedQueue<LaneJob<Item>>;
  /** Out with a worker, or to be tried again. Nothing passes them. */
  inHand: Item[];
  attempts: number;
}

export function laneNamer(fifo: Fifo): (job: Pick<LaneJob<unknown>, 'key' | 'value'>) => string {
  if (typeof fifo === 'boolean') return ({ key }) => (fifo ? '' : key);
  if (typeof fifo?.key !== 'string') throw new TypeError("fifo is true, false or { key: 'field' }.");
  const field = fieldAt(fifo.key);
  return ({ value }) => JSON.stringify(field(value)) ?? '';
}

/** Jobs that must keep their order share a lane, and a lane has one batch out at a time. */
export class Lanes<Item> {
  private readonly byName = new Map<string, Lane<Item>>();
  private readonly byKey = new Map<string, Lane<Item>>();
  private readonly ready = new KeyedQueue<Lane<Item>>();
  private readonly laneNameOf: (job: LaneJob<Item>) => string;

  constructor(fifo: Fifo) {
    this.laneNameOf = laneNamer(fifo);
  }

  get itemsInHand(): Item[] {
    return [...this.byName.values()].flatMap(({ inHand }) => inHand);
  }

  add(job: LaneJob<Item>): void {
    const name = this.laneNameOf(job);
    const lane = this.byName.get(name) ?? { name, waiting: new KeyedQueue(), inHand: [], attempts: 0 };
    if (!this.byName.has(name)) this.ready.push(name, lane);
    this.byName.set(name, lane);
    this.byKey.set(job.key, lane);
    lane.waiting.push(job.key, job);
  }

  remove(key: string): void {
    const lane = this.byKey.get(key);
    if (!lane) return;
    this.byKey.delete(key);
    lane.waiting.delete(key);
    if (lane.waiting.size === 0 && lane.inHand.length === 0) this.finish(lane);
  }

  /** The next lane, with a batch in hand. */
  take(batchSize: number, lastCommitNumber: number): Lane<Item> | undefined {
    const lane = this.ready.first;
    if (!lane) return undefined;
    const isRetry = lane.inHand.length > 0;
    for (let job = lane.waiting.first; !isRetry && job; job = lane.waiting.first) {
      if (lane.inHand.length >= batchSize || job.commitNumber > lastCommitNumber) break;
      lane.inHand.push(job.item);
      this.remove(job.key);
    }
    if (lane.inHand.length === 0) return undefined;
    this.ready.delete(lane.name);
    return lane;
  }

  retry(lane: Lane<Item>): void {
    this.ready.push(lane.name, lane);
  }

  finish(lane: Lane<Item>): void {
    lane.inHand = [];
    lane.attempts = 0;
    if (lane.waiting.size > 0) this.ready.push(lane.name, lane);
    else {
      this.ready.delete(lane.name);
      this.byName.delete(lane.name);
    }
  }
}
