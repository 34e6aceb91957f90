import type { TimeRange } from '../history/read-history.ts';
import type { Zone } from '../time/zone.ts';
import type { Standard } from './standards.ts';

/** What every room of a report is counted by. */
export interface ReportCriteria extends Partial<TimeRange> {
  standard: Standard;
  outdoorPpm: number;
  zone: Zone;
  zoneName: string;
}
