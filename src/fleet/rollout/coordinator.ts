import { randomUUID } from 'node:crypto';
import type { Patch } from '../../config/editor/patch.ts';
import { SECOND_MS, sleep } from '../../time/clock.ts';
import { DEFAULT_DEADLINE_MS, type FleetClient, type TreeOptions } from '../client.ts';
import { OFFLINE } from '../roster.ts';
import type { Missing } from '../tool.ts';
import { ROLLOUT_TOOL, type RolloutStep, rolloutTool, type TrialStatus } from './steps.ts';

const MAX_UNWATCHED_MS = 10 * SECOND_MS;

export interface RolloutOptions extends TreeOptions {
  patch: Patch;
  /** This many gateways try the change first. */
  canaries: number;
  /** The trial lasts this long on the canaries, and again on the rest. */
  trialMs: number;
  checkOnly?: boolean | undefined;
  skipOffline?: boolean | undefined;
  onTrial?(gateways: string[]): void;
}

export interface RolloutResult {
  outcome: 'checked' | 'kept' | 'refused' | 'rolled back' | 'partly kept';
  /** These gateways have kept the change or, after a check, would take it. */
  changed: string[];
  unchanged: string[];
  skipped: string[];
  faults: Missing[];
}

/** Checks a change everywhere, tries it on a few and then on the rest, and keeps it only if all stay healthy. */
export async function rollOut(client: FleetClient, options: RolloutOptions): Promise<RolloutResult> {
  const { patch, canaries, trialMs, key, fanOut, deadlineMs = DEFAULT_DEADLINE_MS } = options;
  const pauseMs = Math.min(MAX_UNWATCHED_MS, trialMs / 4);
  // A step is two rounds, and a trial may go unwatched for two steps.
  const stepMs = 2 * deadlineMs;
  const args = {
    rollout: randomUUID(),
    patch: JSON.stringify(patch),
    trialMs,
    leaseMs: pauseMs + 2 * stepMs,
  };
  const take = async (step: RolloutStep['step'], gateways: readonly string[] | undefined): Promise<Taken> => {
    const run = { name: ROLLOUT_TOOL, args: { ...args, step }, gateways, key, fanOut, deadlineMs };
    const { result, missing } = await client.run(rolloutTool, run);
    const that = (wanted: TrialStatus): string[] =>
      result.filter(([, status]) => status === wanted).map(([gateway]) => gateway);
    return { that, missing };
  };

  const checked = await take('check', options.gateways);
  const isSkipped = ({ reason }: Missing): boolean => Boolean(options.skipOffline) && reason === OFFLINE;
  const ending = (
    outcome: RolloutResult['outcome'],
    changed: string[],
    faults: Missing[],
  ): RolloutResult => ({
    outcome,
    changed,
    unchanged: checked.that('unchanged'),
    skipped: checked.missing.filter(isSkipped).map(({ gateway }) => gateway),
    faults,
  });
  const refusals = checked.missing.filter((missing) => !isSkipped(missing));
  if (refusals.length > 0) return ending('refused', [], refusals);
  const ready = checked.that('ready');
  if (options.checkOnly) return ending('checked', ready, []);

  const onTrial: string[] = [];
  for (const wave of wavesOf(ready, canaries)) {
    options.onTrial?.(wave);
    onTrial.push(...wave);
    let taken = await take('try', wave);
    while (taken.missing.length === 0 && taken.that('on trial').length > 0) {
      await sleep(client.clock, pauseMs);
      taken = await take('watch', onTrial);
    }
    if (taken.missing.length === 0) continue;
    // One that does not hear this rolls back when its lease ends.
    await take('undo', onTrial);
    return ending('rolled back', [], taken.missing);
  }
  const kept = await take('keep', onTrial);
  return ending(
    kept.that('kept').length < onTrial.length ? 'partly kept' : 'kept',
    kept.that('kept'),
    kept.missing,
  );
}

interface Taken {
  that(status: TrialStatus): string[];
  missing: Missing[];
}

/** The canaries are spread through the names, since neighbours tend to be alike. */
function wavesOf(gateways: string[], canaries: number): string[][] {
  const count = Math.min(canaries, gateways.length);
  const places = new Set(
    Array.from({ length: count }, (_, at) => Math.floor((at * gateways.length) / count)),
  );
  return [true, false]
    .map((isCanary) => gateways.filter((_, at) => places.has(at) === isCanary))
    .filter((wave) => wave.length > 0);
}
