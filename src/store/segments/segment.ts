import { HOUR_MS } from '../../time/clock.ts';

/** Consecutive records of every stream, stamped within one hour. A clock jump or a very busy hour makes several. */
export interface Segment {
  firstSequence: number;
  lastSequence: number;
  hour: number;
  /** Time spent recording, from the journal's start to this segment's end. No jump of the date adds to it. */
  recordedMs: number;
}

/** Hours that are missing from history, though the user's retention had not ended. */
export interface Gap {
  firstSequence: number;
  lastSequence: number;
  fromWallMs: number;
  toWallMs: number;
  cause: 'evicted' | 'damaged';
}

export interface SummaryPage {
  /** The rows are `[hour, lastSequence, summary]`, in that order, and none at the end. Text crosses threads faster. */
  rowsJson: string;
  /** Later records have no summary yet. */
  sealedThrough: number;
}

export interface RangeOptions {
  /** An hour that has a digest comes as that, in place of its pack. */
  prefersDigests: boolean;
  /** This has a character for each hour from the first on. Those with "-" may be left out. */
  hourMask?: string | undefined;
}

/** A record that is not sealed yet, as it is stored. */
export type DeflatedRecord = [sequence: number, wallMs: number, body: string];

/** These are whole records: a segment's, or some that are not sealed yet. */
export type WholePart = { pack: string } | { stream: string; records: DeflatedRecord[] };

export interface DigestPart {
  digest: string;
  hour: number;
  lastSequence: number;
}

/** Bytes are in Base64. A pack or a digest holds a whole segment, which may begin before the sequence asked for. */
export type RangePart = WholePart | DigestPart;

export interface RangePage {
  parts: RangePart[];
  /** The next page begins after this. It is absent at the end. */
  afterSequence?: number;
}

/** What deciding on purge, eviction and the disk's alarm needs to know. */
export interface DiskUsage {
  oldest: Segment | undefined;
  /** This is the newest segment's `recordedMs`. */
  recordedMs: number;
  /** This is the mean over the newest week. */
  sealedBytesPerHour: number;
  /** What the newest segment took before it was sealed. */
  unsealedBytes: number;
  /** Free pages inside the database, which no other program can take. */
  spareBytes: number;
  /** This many records have been found unreadable so far. */
  damagedRecords: number;
  freeDiskBytes: number;
  diskBytes: number;
}

/** Work on sealed history. Changes ride with the store's next commit, and a crash before then undoes them whole. */
export interface Upkeep {
  /** Seals the oldest hour that has ended, if there is one. `stream` is the one to summarise. */
  seal(stream: string, cycleMs: number): Promise<Segment | undefined>;
  /** Gives a digest to the newest hour that an earlier release sealed without one, and says whether there was one. */
  digestOlder(stream: string): Promise<boolean>;
  survey(): Promise<DiskUsage>;
  /** Removes the oldest segment, and nothing if that is no longer the one named. */
  purge(segment: Segment): Promise<void>;
  /** Works as `purge` does, but records the gap, and commits at once, since the store's own commits may be failing. */
  evict(segment: Segment): Promise<void>;
  /** While held, commits go to the log alone, so another process can copy the database's file. */
  hold(isHeld: boolean): Promise<void>;
}

/** Counts from 1970, in UTC. */
export function hourOf(wallMs: number): number {
  return Math.floor(wallMs / HOUR_MS);
}
