import { pipeline } from 'node:stream/promises';
import { historyCsv } from '../../reports/history-csv.ts';
import { readSavedSite, withCycles } from '../../reports/saved-history.ts';
import { zoneNamed } from '../../reports/zone.ts';
import { type PeriodOptions, parsePeriod } from './period.ts';

export async function exportHistory(options: PeriodOptions): Promise<void> {
  const site = await readSavedSite(options.data);
  const zoneName = options.timezone ?? site.timezone ?? 'UTC';
  const onNote = (note: string, isLost: boolean): void => {
    console.error(note);
    if (isLost) process.exitCode = 1;
  };
  const wanted = {
    ...(await parsePeriod(options, zoneName)),
    room: options.room,
    knownRooms: site.rooms,
    onNote,
  };
  await withCycles(options.data, wanted, (cycles) =>
    pipeline(historyCsv(cycles.tables(), zoneNamed(zoneName)), process.stdout, { end: false }),
  );
}
