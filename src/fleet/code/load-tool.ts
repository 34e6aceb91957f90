import { InputError, messageOf } from '../../common/errors.ts';
import type { AnyTool } from '../tool.ts';

/** The module has no folder, here or on a gateway, so it can import only Node's own modules. */
export async function loadTool(code: string): Promise<AnyTool> {
  const url = `data:text/javascript;base64,${Buffer.from(code).toString('base64')}`;
  const { default: tool } = await import(url).catch((error: unknown) => {
    throw new InputError(`The tool cannot be loaded: ${messageOf(error).replaceAll(url, 'the tool')}`);
  });
  if (typeof tool === 'object' && tool !== null) return tool;
  throw new InputError("The tool's default export must be an object that holds its hooks.");
}
