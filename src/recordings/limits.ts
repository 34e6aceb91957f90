import { InputError } from '../common/errors.ts';

/** Each lies well above real use: a reading a minute makes half a million rows a year. */
export const LIMITS = {
  fileBytes: 1e9,
  lines: 5_000_000,
  rowBytes: 64_000,
  columns: 1000,
  series: 1000,
  /** This is what a workbook unpacks to. A year of readings a minute takes about 120 MB. */
  workbookBytes: 300e6,
  workbookParts: 2000,
  /** This is for each part that describes a workbook: its lists of sheets and of styles. */
  workbookIndexBytes: 20e6,
  xmlDepth: 100,
  /** Empty cells count too, as a row is filled out to its last. */
  sheetCells: 50_000_000,
  surveyFiles: 1000,
  /** These are the rooms of all files and sheets together. */
  rooms: 5000,
  surveyReadings: 50_000_000,
} as const;

export function checkRoomCount(count: number): void {
  if (count > LIMITS.rooms)
    throw new InputError(`The rooms are over the limit of ${LIMITS.rooms}. Report on fewer.`);
}
