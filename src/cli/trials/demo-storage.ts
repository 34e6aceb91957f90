import { CYCLE_STREAM } from '../../history/cycle-record.ts';
import { digestCycles } from '../../history/digest.ts';
import { summariseRooms } from '../../history/roll-up.ts';
import { pack } from '../../store/segments/pack.ts';
import { hourOf, type Segment } from '../../store/segments/segment.ts';
import type { Batch, History, Snapshot, Storage, StoredRecord } from '../../store/storage.ts';
import { HOUR_MS } from '../../time/clock.ts';

const HOURS_IN_FULL = 14 * 24;
const HOURS_SUMMED = 366 * 24;

/** Keeps the demo's cycles in memory, so that days of them take no time to write and leave nothing behind. */
export class DemoStorage implements Storage {
  onSealed: (segment: Segment) => void = () => {};
  private records: StoredRecord[] = [];
  private unsealed: StoredRecord[] = [];
  private readonly sealed: (Segment & { summaries: Map<string, unknown>; digest: string })[] = [];

  readonly history: History = {
    findTime: async (wallMs) => [this.records.findLast((record) => record.wallMs <= wallMs)?.sequence ?? 0],
    readAround: async (stream, sequence, upTo, after) => {
      const end = this.countThrough(sequence);
      return stream === CYCLE_STREAM ? this.records.slice(Math.max(0, end - upTo), end + after) : [];
    },
    readRange: async (_, firstHour, lastHour, afterSequence, options) => {
      const isInRange = (hour: number): boolean => hour >= firstHour && hour <= lastHour;
      const digests = (options?.prefersDigests ? this.sealed : [])
        .filter(({ hour, lastSequence }) => isInRange(hour) && lastSequence > afterSequence)
        .map(({ digest, hour, lastSequence }) => ({ digest, hour, lastSequence }));
      const records = this.records
        .slice(this.countThrough(digests.at(-1)?.lastSequence ?? afterSequence))
        .filter(({ wallMs }) => isInRange(hourOf(wallMs)));
      // A pack holds JSON, which has no undefined.
      const packed = pack(JSON.parse(JSON.stringify(records)));
      return { parts: [...digests, { pack: Buffer.from(packed).toString('base64') }] };
    },
    readSummaries: async (room, [afterHour, afterSequence], lastHour) => {
      const rows = this.sealed
        .filter(
          ({ hour, lastSequence }) => hour >= afterHour && hour <= lastHour && lastSequence > afterSequence,
        )
        .map(({ hour, lastSequence, summaries }) => [hour, lastSequence, summaries.get(room)]);
      return { rowsJson: JSON.stringify(rows), sealedThrough: this.sealed.at(-1)?.lastSequence ?? 0 };
    },
    readGaps: async () => [],
    readState: async () => null,
  };

  async open(): Promise<Snapshot> {
    return { lastSequence: 0, state: [], deliveries: [] };
  }

  async write({ records }: Batch): Promise<void> {
    for (const record of records.filter(({ stream }) => stream === CYCLE_STREAM)) {
      const [first] = this.unsealed;
      if (first && hourOf(first.wallMs) !== hourOf(record.wallMs)) this.seal(first, record.sequence - 1);
      this.unsealed.push(record);
      this.records.push(record);
    }
  }

  read(stream: string, afterSequence: number, limit: number): Promise<StoredRecord[]> {
    return this.history.readAround(stream, afterSequence, 0, limit);
  }

  async close(): Promise<void> {}

  private countThrough(sequence: number): number {
    return this.records.findLastIndex((record) => record.sequence <= sequence) + 1;
  }

  private seal(first: StoredRecord, lastSequence: number): void {
    const hour = hourOf(first.wallMs);
    const recordedMs = (this.sealed.at(-1)?.recordedMs ?? 0) + HOUR_MS;
    const segment = { firstSequence: first.sequence, lastSequence, hour, recordedMs };
    const digest = digestCycles(this.unsealed).toString('base64');
    if (this.sealed.push({ ...segment, summaries: summariseRooms(this.unsealed), digest }) > HOURS_SUMMED)
      this.sealed.shift();
    this.unsealed = [];
    this.records = this.records.slice(
      this.records.findIndex(({ wallMs }) => hourOf(wallMs) > hour - HOURS_IN_FULL),
    );
    this.onSealed(segment);
  }
}
