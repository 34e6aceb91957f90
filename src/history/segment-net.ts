import { CREATED, type NetModel, TERMINATED } from '../lifecycle/net.ts';
import { Registry } from '../lifecycle/registry.ts';
import type { Segment } from '../store/segments/segment.ts';
import { HOUR_MS, isoTime } from '../time/clock.ts';

const system = 'Segment';
const MAX_HOURS_IN_MEMORY = 24;

/** Only an evicted hour can abandon a replica, so no purge can happen without every confirmation. */
export function segmentModel(destinationCount: number): NetModel {
  const copies = { local: 1, sending: destinationCount };
  return {
    name: system,
    places: ['sealed', 'local', 'sending', 'settled', 'joined', 'evicted'],
    transitions: {
      seal: { from: CREATED, to: 'sealed' },
      compress: { from: 'sealed', to: copies },
      recall: { from: CREATED, to: copies },
      confirm: { from: 'sending', to: 'settled' },
      join: { from: { local: 1, settled: destinationCount }, to: 'joined' },
      purge: { from: 'joined', to: TERMINATED },
      evict: { from: 'local', to: 'evicted' },
      abandon: { from: { evicted: 1, sending: 1 }, to: { evicted: 1, settled: 1 } },
      record_gap: { from: { evicted: 1, settled: destinationCount }, to: TERMINATED },
    },
  };
}

/**
 * Carries hours through the net. A marking follows from the hour's row and the destinations' cursors, so none
 * is saved, and an hour at rest holds no memory: `recall` brings it back when its end is due.
 */
export class SegmentNet {
  readonly registry = new Registry();
  private readonly recent: Segment[] = [];

  constructor(
    private readonly destinations: readonly string[],
    /** The last sequence that a destination has confirmed. */
    private readonly cursorOf: (destination: string) => number,
  ) {
    this.registry.define(segmentModel(destinations.length));
  }

  add(segment: Segment): void {
    // A commit that failed has the same hour sealed again.
    this.putToRest(segment);
    const origin = { system: 'Reading', item: `${segment.firstSequence}-${segment.lastSequence}` };
    this.registry.create(nameOf(segment), { origin, tags: { ...segment } });
    this.fire(segment, 'seal');
    this.replicate(segment, 'compress');
    this.recent.push(segment);
    for (const older of this.recent.splice(0, this.recent.length - MAX_HOURS_IN_MEMORY))
      this.putToRest(older);
  }

  takeConfirmations(): void {
    for (const segment of this.recent) this.confirm(segment);
  }

  /** Purges an hour whose retention has ended. It does nothing, and says so, while a destination has not confirmed. */
  async purge(segment: Segment, remove: () => Promise<void>): Promise<boolean> {
    this.recall(segment);
    if (this.unconfirmed(segment).length > 0) return false;
    this.fire(segment, 'join');
    try {
      await remove();
      this.fire(segment, 'purge');
    } finally {
      this.putToRest(segment);
    }
    return true;
  }

  /** Resolves to the destinations that will never get the hour. */
  async evict(segment: Segment, remove: () => Promise<void>): Promise<string[]> {
    this.recall(segment);
    await remove();
    const abandoned = this.unconfirmed(segment);
    this.fire(segment, 'evict');
    for (const { replica } of abandoned) this.fire(segment, 'abandon', replica);
    this.fire(segment, 'record_gap');
    return abandoned.map(({ destination }) => destination);
  }

  private recall(segment: Segment): void {
    if (this.registry.query(nameOf(segment))) this.confirm(segment);
    else this.replicate(segment, 'recall');
  }

  private replicate(segment: Segment, transition: 'compress' | 'recall'): void {
    const { outputs } = this.registry.publish({ ...nameOf(segment), transition, tags: { ...segment } });
    for (const [index, { replica }] of outputs.filter(({ place }) => place === 'sending').entries())
      this.registry.tag(nameOf(segment), { destination: this.destinations[index] ?? null }, [replica]);
    this.confirm(segment);
  }

  private confirm(segment: Segment): void {
    for (const { replica, destination } of this.unconfirmed(segment)) {
      if (this.cursorOf(destination) >= segment.lastSequence) this.fire(segment, 'confirm', replica);
    }
  }

  private unconfirmed(segment: Segment): { replica: number; destination: string }[] {
    const tokens = this.registry.query(nameOf(segment))?.tokens ?? [];
    return tokens.flatMap(({ place, replica, tags }) =>
      place === 'sending' ? { replica, destination: String(tags.destination) } : [],
    );
  }

  private fire(segment: Segment, transition: string, replica?: number): void {
    this.registry.publish({ ...nameOf(segment), transition, replica });
  }

  private putToRest(segment: Segment): void {
    if (this.registry.query(nameOf(segment))) this.registry.discard(nameOf(segment));
  }
}

/** The sequence tells apart the passes of an hour that the clock repeats. */
function nameOf({ hour, firstSequence }: Segment): { system: string; item: string } {
  return { system, item: `${isoTime(hour * HOUR_MS).slice(0, 13)}-${firstSequence}` };
}
