import type { TimeRange } from '../history/read-history.ts';
import type { Zone } from '../time/zone.ts';
import { type Standard, standardNamed } from './standards.ts';
import { zoneNamed } from './zone.ts';

/** What every room of a report is counted by. */
export interface ReportCriteria extends Partial<TimeRange> {
  standard: Standard;
  outdoorPpm: number;
  /** This is the outdoor running mean for days on which none was measured. */
  runningMeanC?: number | undefined;
  zone: Zone;
  zoneName: string;
}

export function criteriaNamed(standard: string, outdoorPpm: number, zoneName: string): ReportCriteria {
  return { standard: standardNamed(standard, outdoorPpm), outdoorPpm, zoneName, zone: zoneNamed(zoneName) };
}
