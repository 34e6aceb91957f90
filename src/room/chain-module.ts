import { createHash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../common/errors.ts';
import { readTextFile } from '../common/text-file.ts';
import type { Oplet } from '../oplets/oplet.ts';

const LARGEST_MODULE_BYTES = 4 * 1024 * 1024;

export interface LoadedOplet {
  oplet: Oplet<number, number>;
  /** Of the module's text. */
  hash: string;
}

/** The module is handed the library, since it could not import that from a folder such as /etc. */
export async function loadOplet(file: string, options: Record<string, unknown>): Promise<LoadedOplet> {
  const hash = createHash('sha256').update(readTextFile(file, LARGEST_MODULE_BYTES)).digest('hex');
  try {
    // Node keeps a module for good by its URL, so an edited one needs another.
    const { default: make } = await import(`${pathToFileURL(file)}?${hash}`);
    if (typeof make !== 'function') throw new Error('its default export must be a function');
    const oplet = await make(structuredClone(options), await import('../oplets/index.ts'));
    if (oplet?.inputs !== 1 || oplet.outputs !== 1 || typeof oplet.open !== 'function')
      throw new Error('its function must return an oplet with one input and one output');
    return { oplet, hash };
  } catch (cause) {
    throw new Error(`${file} cannot be used: ${messageOf(cause).replace(/\.$/, '')}.`, { cause });
  }
}
