import { inspect } from 'node:util';
import { InputError, messageOf } from '../../common/errors.ts';
import { readTextFile } from '../../common/text-file.ts';
import { loadTool } from '../../fleet/code/load-tool.ts';
import { MAX_ORDER_BYTES } from '../../fleet/envelope.ts';
import { argumentsOf } from '../../fleet/tool.ts';
import { MINUTE_MS } from '../../time/clock.ts';
import { checkAnswered, type FleetOptions, missingLines, onFleet } from './client.ts';

export async function fleetRun(
  file: string,
  args: string[],
  options: FleetOptions & { expires: number },
): Promise<void> {
  const code = readTextFile(file, MAX_ORDER_BYTES);
  const tool = await loadTool(code);
  await argumentsOf(tool, args).catch((error: unknown) => {
    throw new InputError(messageOf(error));
  });
  const lifeMs = options.expires * MINUTE_MS;
  const outcome = await onFleet(options, (client, tree) => client.run(tool, { ...tree, code, args, lifeMs }));
  checkAnswered(outcome);
  if (options.json) return console.log(JSON.stringify(outcome, jsonValueOf));
  const result = inspect(outcome.result, { depth: null, maxArrayLength: null, maxStringLength: null });
  console.log([result, ...missingLines(outcome.missing)].join('\n'));
}

/** JSON has no bytes, and no whole numbers past 2^53. */
function jsonValueOf(_key: string, value: unknown): unknown {
  if (value instanceof Uint8Array) return [...value];
  return typeof value === 'bigint' ? String(value) : value;
}
