import { InputError } from '../../common/errors.ts';
import { isObject } from '../../common/is-object.ts';
import { readTextFile } from '../../common/text-file.ts';
import type { Patch } from '../../config/editor/patch.ts';
import { parseSyntax } from '../../config/syntax.ts';
import { MAX_ORDER_BYTES } from '../../fleet/envelope.ts';
import { type RolloutResult, rollOut } from '../../fleet/rollout/coordinator.ts';
import { printable } from '../../recordings/notes.ts';
import { counted } from '../../reports/words.ts';
import { MINUTE_MS } from '../../time/clock.ts';
import { printJson } from '../terminal.ts';
import { type FleetOptions, onFleet } from './client.ts';

interface Options extends FleetOptions {
  canaries: number;
  trial: number;
  check?: boolean;
  skipOffline?: boolean;
}

const ENDINGS: Record<RolloutResult['outcome'], (changed: string) => string> = {
  checked: (changed) => `The change would be tried on ${changed}.`,
  kept: (changed) => `The change is kept on ${changed}.`,
  refused: () => 'Nothing was changed.',
  'rolled back': () => 'The change is rolled back. Any gateway that is out of reach does that by itself.',
  'partly kept': (changed) => `The change is known to be kept on only ${changed}. Run this again to finish.`,
};

export async function fleetRollout(file: string, options: Options): Promise<void> {
  const { canaries, trial, check: checkOnly, skipOffline } = options;
  const patch = readPatch(file);
  const onTrial = (wave: string[]): void =>
    console.error(`Trying it on ${counted(wave.length, 'gateway')} for ${trial} min.`);
  const result = await onFleet(options, (client, tree) =>
    rollOut(client, {
      ...tree,
      patch,
      canaries,
      trialMs: trial * MINUTE_MS,
      checkOnly,
      skipOffline,
      onTrial,
    }),
  );
  const { outcome, changed, unchanged, skipped, faults } = result;
  if (changed.length + unchanged.length + faults.length === 0) throw new Error('No gateway is online.');
  if (outcome !== 'kept' && outcome !== 'checked') process.exitCode = 1;
  if (options.json) return printJson(result);
  const lines = [
    ...faults.map(({ gateway, reason }) => `${gateway}: ${reason}`),
    ...(skipped.length > 0 ? [`Skipped, as offline: ${skipped.join(', ')}.`] : []),
    ...(unchanged.length > 0 ? [`It makes no difference on ${counted(unchanged.length, 'gateway')}.`] : []),
    ENDINGS[outcome](counted(changed.length, 'gateway')),
  ];
  console.log(lines.map(printable).join('\n'));
}

function readPatch(file: string): Patch {
  const source = readTextFile(file, MAX_ORDER_BYTES);
  const {
    json,
    problems: [problem],
  } = parseSyntax(source);
  if (problem) {
    const line = source.slice(0, problem.offset).split('\n').length;
    throw new InputError(`${file}, line ${line}: ${`${problem.path.join('.')} ${problem.message}`.trim()}.`);
  }
  if (!isObject(json)) throw new InputError(`${file} must hold an object in { }, with the keys to change.`);
  return json;
}
