import { InputError, messageOf } from '../../common/errors.ts';
import { suggest } from '../../common/options.ts';
import type { AnyTool } from '../tool.ts';

const HOOKS: string[] = [
  'checkArguments',
  'checkCollated',
  'initOnClient',
  'initOnTree',
  'distributeToTree',
  'distributeOnTree',
  'onTree',
  'collateOnTree',
  'reapOnClient',
  'stopLoop',
] satisfies (keyof AnyTool)[];

/** The module has no folder, here or on a gateway, so it can import only Node's own modules. */
export async function loadTool(code: string): Promise<AnyTool> {
  const url = `data:text/javascript;base64,${Buffer.from(code).toString('base64')}`;
  const { default: tool } = await import(url).catch((error: unknown) => {
    throw new InputError(`The tool cannot be loaded: ${messageOf(error).replaceAll(url, 'the tool')}`);
  });
  if (typeof tool !== 'object' || tool === null)
    throw new InputError("The tool's default export must be an object that holds its hooks.");
  // Unknown hooks are refused, or a misspelt one would quietly give way to its default.
  const stray = Object.keys(tool).find((key) => typeof tool[key] === 'function' && !HOOKS.includes(key));
  if (stray !== undefined) throw new InputError(`"${stray}" is not a hook. ${suggest(stray, HOOKS)}`);
  return tool;
}
