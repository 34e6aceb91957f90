import * as v from 'valibot';
import { numberIn } from '../../common/options.ts';
import type { Report } from '../../reports/report.ts';
import { standardNamed } from '../../reports/standards.ts';
import { mergeTotals, noTotals, sumOf, type Totals } from '../../reports/totals.ts';
import type { VerdictOutcome } from '../../reports/verdict.ts';
import type { Tool } from '../tool.ts';
import { amount, byName, listing, word, worstOption } from './listing.ts';

const wallMs = numberIn(0, 8.64e15);
const argsSchema = v.object({
  standard: v.string(),
  outdoorPpm: numberIn(300, 1000),
  fromWallMs: wallMs,
  toWallMs: wallMs,
  worst: worstOption,
});

export type ReportArgs = v.InferOutput<typeof argsSchema>;

export interface JudgedRoom extends Pick<Totals, 'readings' | 'sumPpm' | 'minPpm' | 'maxPpm' | 'inUseMs'> {
  gateway: string;
  room: string;
  outcome: VerdictOutcome;
  measuredMs: number;
  overLimitMs: number;
}

export interface FleetReport {
  /** These two are over every room, listed or not. */
  totals: Totals;
  outcomes: Record<VerdictOutcome, number>;
  /** The worst room comes first. */
  rooms: JudgedRoom[];
}

const WORST_FIRST: VerdictOutcome[] = ['fail', 'unproven', 'pass'];

const sumEntries = v.entriesFromList(['readings', 'sumPpm', 'minPpm', 'maxPpm', 'inUseMs'], amount);
const reportSchema: v.GenericSchema<unknown, FleetReport> = v.object({
  totals: v.object({
    ...sumEntries,
    ...v.entriesFromList(['firstMs', 'lastMs'], amount),
    msByBand: v.array(amount),
    msAbove: v.object({ 1000: amount, 1500: amount }),
    msByCause: v.record(word, amount),
    decays: v.record(word, amount),
  }),
  outcomes: v.object(v.entriesFromList(WORST_FIRST, amount)),
  rooms: v.array(
    v.object({
      ...sumEntries,
      gateway: word,
      room: word,
      outcome: v.picklist(WORST_FIRST),
      measuredMs: amount,
      overLimitMs: amount,
    }),
  ),
});

/** A gateway adds `onTree`, which reads its own history. */
export const reportTool: Tool<ReportArgs, unknown, FleetReport, FleetReport> = {
  checkArguments(given) {
    const args = v.parse(argsSchema, given);
    standardNamed(args.standard, args.outdoorPpm);
    return args;
  },
  checkCollated: listing(reportSchema),
  collateOnTree: (results, { args }) => merged(results, args),
};

export function fleetReportOf(gateway: string, { rooms }: Report, args: ReportArgs): FleetReport {
  const each = rooms.map(({ tally: { room, totals, days }, verdict: { outcome } }): FleetReport => {
    const { readings, sumPpm, minPpm, maxPpm, inUseMs, msByBand } = totals;
    const overLimitMs = sumOf([...days.values()].map((day) => day.overLimitMs));
    const sums = { readings, sumPpm, minPpm, maxPpm, inUseMs, measuredMs: sumOf(msByBand), overLimitMs };
    return {
      totals,
      outcomes: { fail: 0, unproven: 0, pass: 0, [outcome]: 1 },
      rooms: [{ gateway, room: room.name, outcome, ...sums }],
    };
  });
  return merged(each, args);
}

function merged(results: (FleetReport | undefined)[], args: ReportArgs): FleetReport {
  const reports = results.filter((result) => result !== undefined);
  const countOf = (outcome: VerdictOutcome): number =>
    sumOf(reports.map(({ outcomes }) => outcomes[outcome]));
  const rooms = reports.flatMap((report) => report.rooms);
  return {
    totals: reports
      .map(({ totals }) => totals)
      .reduce(mergeTotals, noTotals(standardNamed(args.standard, args.outdoorPpm))),
    outcomes: { fail: countOf('fail'), unproven: countOf('unproven'), pass: countOf('pass') },
    rooms: rooms.sort(worseFirst).slice(0, args.worst),
  };
}

function worseFirst(a: JudgedRoom, b: JudgedRoom): number {
  const byOutcome = WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome);
  return byOutcome || b.overLimitMs - a.overLimitMs || byName(a, b);
}
