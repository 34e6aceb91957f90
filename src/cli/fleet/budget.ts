import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../../common/errors.ts';
import { inKw, sumWatts, wattsOf } from '../../config/budget-options.ts';
import { Coordinator, ROUND_EVERY_MS } from '../../fleet/budget/coordinator.ts';
import { checkLimit, fittingShares, totalOf } from '../../fleet/budget/shares.ts';
import { askGateways, claimSchema, termsSchema } from '../../fleet/budget/tool.ts';
import type { FleetClient, TreeOptions } from '../../fleet/client.ts';
import type { BudgetClaim } from '../../plant/heat-budget/heat-budget.ts';
import { type Grant, NO_SHARE } from '../../plant/heat-budget/lease.ts';
import { printable } from '../../recordings/notes.ts';
import { counted } from '../../reports/words.ts';
import { isoTime } from '../../time/clock.ts';
import { printJson, stopRequested } from '../terminal.ts';
import { checkAnswered, type FleetOptions, missingLines, onFleet } from './client.ts';

type BudgetCommandOptions = FleetOptions & { limitKw: number; check?: boolean };

export async function fleetBudget(options: BudgetCommandOptions): Promise<void> {
  const limitWatts = wattsOf(options.limitKw);
  const say = options.json ? console.error : console.log;
  await onFleet(options, async (client, tree) => {
    const { answers: fleet, missing } = await askGateways(client, tree, termsSchema);
    checkAnswered({ result: fleet, rounds: 1, answered: [...fleet.keys()], missing });
    for (const line of missingLines(missing)) say(`${line} Its heating is not counted.`);
    checkLimit(limitWatts, fleet);
    const sharesWatts = totalOf(fleet, 'shareWatts');
    say(`The shares of ${counted(fleet.size, 'gateway')} add up to ${inKw(sharesWatts)}.`);
    if (sharesWatts < 0.99 * Math.min(limitWatts, totalOf(fleet, 'mostWatts')) && missing.length === 0)
      say(
        [
          'Only that is shared out. These would use more of the limit:',
          ...fittingShares(limitWatts, fleet),
        ].join('\n'),
      );
    if (options.json)
      printJson({
        limitKw: options.limitKw,
        sharesKw: sharesWatts / 1000,
        gateways: [...fleet.keys()],
        missing,
      });
    if (!options.check) return coordinate(client, tree, limitWatts, say);
    const unheard = missing.filter(({ reason }) => reason !== NO_SHARE);
    if (unheard.length > 0)
      throw new Error(
        `The limit is unproven, as ${counted(unheard.length, 'gateway')} may hold a share as well.`,
      );
  });
}

/** Coordinates until it is stopped. Its leases then run out, as they would if it died. */
async function coordinate(
  client: FleetClient,
  tree: TreeOptions,
  limitWatts: number,
  say: (line: string) => void,
): Promise<void> {
  const { clock } = client;
  const stop = new AbortController();
  void stopRequested().then(() => stop.abort());
  let missingBefore = new Set<string>();
  const coordinator = new Coordinator(async (id, grants) => {
    const { answers, missing } = await askGateways(client, tree, claimSchema, id, grants);
    const lines = missingLines(missing);
    for (const line of lines) if (!missingBefore.has(line)) say(line);
    missingBefore = new Set(lines);
    return answers;
  }, clock);
  while (!stop.signal.aborted) {
    const outcome = await coordinator.round().then(
      (claims) => summary(claims, coordinator.grants, limitWatts),
      (error: unknown) => printable(messageOf(error)),
    );
    say(`${isoTime(clock.wallMs())} ${outcome}`);
    await setTimeout(ROUND_EVERY_MS, undefined, { signal: stop.signal }).catch(() => {});
  }
}

function summary(
  byName: ReadonlyMap<string, BudgetClaim>,
  grants: ReadonlyMap<string, Grant>,
  limitWatts: number,
): string {
  const claims = [...byName.values()];
  const loans = [...byName].map(([name, { shareWatts }]) => ({
    watts: Math.max(0, (grants.get(name)?.watts ?? 0) - shareWatts),
  }));
  const shares = claims.reduce((sum, { shareWatts }) => sum + shareWatts, 0);
  const wanted = sumWatts(claims.flatMap(({ bids }) => bids));
  const warning = shares > limitWatts ? ' Their shares now exceed the limit: lower them.' : '';
  return `The rooms of ${counted(claims.length, 'gateway')} want ${inKw(wanted)}, and share ${inKw(shares)}, of which ${inKw(sumWatts(loans))} is lent.${warning}`;
}
