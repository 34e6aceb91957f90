import { InputError } from '../../common/errors.ts';
import { OUTDOOR_PPM } from '../../control/learning/airflow.ts';
import { type JudgedRoom, reportTool } from '../../fleet/tools/report.ts';
import { co2Of, hoursOf, roundedCoverageOf } from '../../reports/json.ts';
import { DISCLAIMER } from '../../reports/report.ts';
import { standardNamed } from '../../reports/standards.ts';
import { noTotals, type Totals } from '../../reports/totals.ts';
import { counted, shareText } from '../../reports/words.ts';
import { DAY_MS, isoTime } from '../../time/clock.ts';
import { systemZone } from '../../time/system-zone.ts';
import { type PeriodOptions, parsePeriod } from '../reports/period.ts';
import { printJson, table } from '../terminal.ts';
import { checkAnswered, type FleetOptions, onFleet, printListing } from './client.ts';

interface Options extends FleetOptions, Pick<PeriodOptions, 'from' | 'to' | 'timezone'> {
  standard: string;
  outdoorPpm?: number;
  worst?: number;
}

const DEFAULT_PERIOD_MS = 7 * DAY_MS;

export async function fleetReport(options: Options): Promise<void> {
  const { outdoorPpm = OUTDOOR_PPM, worst } = options;
  const standard = standardNamed(options.standard, outdoorPpm);
  const typed = await parsePeriod(options, options.timezone ?? systemZone() ?? 'UTC');
  const toWallMs = Math.min(typed.toWallMs ?? Date.now(), Date.now());
  const fromWallMs = typed.fromWallMs ?? toWallMs - DEFAULT_PERIOD_MS;
  if (fromWallMs >= toWallMs) throw new InputError('--from must be in the past.');
  const args = { standard: options.standard, outdoorPpm, fromWallMs, toWallMs, worst };
  const { result, answered, missing } = await onFleet(options, (client, tree) =>
    client.run(reportTool, { ...tree, name: 'report', args }).then(checkAnswered),
  );

  const { totals, outcomes, rooms: judged } = result;
  const rooms = judged.map((room) => roomJson(room, noTotals(standard)));
  const [from, to] = [isoTime(fromWallMs), isoTime(toWallMs)];
  const count = outcomes.fail + outcomes.unproven + outcomes.pass;
  if (options.json) {
    const hoursAbove = { 1000: hoursOf(totals.msAbove[1000]), 1500: hoursOf(totals.msAbove[1500]) };
    const total = { gateways: answered.length, rooms: count, ...outcomes, ...airOf(totals), hoursAbove };
    const { title, rule, limitPpm, unverified } = standard;
    return printJson({
      from,
      to,
      standard: { title, rule, limitPpm, unverified, disclaimer: DISCLAIMER },
      total,
      rooms,
      missing,
    });
  }
  const rows = rooms.map(({ gateway, room, verdict, coverage, hoursOverLimit, co2 }) => [
    `${gateway}/${room}`,
    verdict,
    shareText(coverage),
    `${hoursOverLimit.toFixed(1)} h`,
    ...[co2?.mean, co2?.max].map((ppm) => ppm?.toFixed(0) ?? '-'),
  ]);
  const heading = ['Room', 'Verdict', 'Coverage', `Over ${standard.limitPpm}`, 'Mean', 'Peak'];
  printListing(table([heading, ...rows]), count, missing, [
    `${counted(count, 'room')} on ${counted(answered.length, 'gateway')}, from ${from} to ${to}: ${outcomes.fail} fail, ${outcomes.unproven} unproven, ${outcomes.pass} pass.`,
    `${standard.title}: ${standard.rule}`,
    ...standard.unverified.map((text) => `Unverified: ${text}`),
    DISCLAIMER,
  ]);
}

interface Air {
  readings: number;
  co2: ReturnType<typeof co2Of>;
  hoursInUse: number;
  coverage: number;
}

function airOf(totals: Totals): Air {
  const { readings, inUseMs } = totals;
  return { readings, co2: co2Of(totals), hoursInUse: hoursOf(inUseMs), coverage: roundedCoverageOf(totals) };
}

function roomJson(
  { gateway, room, outcome, measuredMs, overLimitMs, ...sums }: JudgedRoom,
  none: Totals,
): Air & { gateway: string; room: string; verdict: string; hoursOverLimit: number } {
  const air = airOf({ ...none, ...sums, msByBand: [measuredMs] });
  return { gateway, room, verdict: outcome, hoursOverLimit: hoursOf(overLimitMs), ...air };
}
