import type { TimeRange } from '../gateway/history/read-history.ts';
import type { Zone } from '../time/zone.ts';
import type { Standard } from './standards.ts';

/** What every room of a report is counted by. */
export interface Terms extends Partial<TimeRange> {
  standard: Standard;
  outdoorPpm: number;
  zone: Zone;
  zoneName: string;
}
