import { parentPort, workerData } from 'node:worker_threads';
import { fleetReportOf, type ReportArgs } from '../../fleet/tools/report.ts';
import { criteriaNamed } from '../../reports/criteria.ts';
import { reportHistory } from '../../reports/from-history.ts';
import { readSavedSite, withCycles } from '../../reports/saved-history.ts';

export interface ReportJob {
  gateway: string;
  dataFolder: string;
  args: ReportArgs;
}

// This thread reads history through the service's socket, just as `casement report` does.
const { gateway, dataFolder, args } = workerData as ReportJob;
const { timezone = 'UTC', plans, cycleMs, rooms: knownRooms } = await readSavedSite(dataFolder);
const terms = { ...args, ...criteriaNamed(args.standard, args.outdoorPpm, timezone) };
// An hour that cannot be read shows as missing time.
const report = await withCycles(dataFolder, { ...args, knownRooms, onNote() {} }, (cycles) =>
  reportHistory(cycles.series(), terms, { plans, cycleMs, nowWallMs: args.toWallMs }),
);
parentPort?.postMessage(fleetReportOf(gateway, report, args));
