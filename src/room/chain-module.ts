import { createHash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { firstValueFrom, from, throwError, timeout } from 'rxjs';
import { messageOf } from '../common/errors.ts';
import { leaveRootFor } from '../common/service-account.ts';
import { readTextFile } from '../common/text-file.ts';
import type { Oplet } from '../oplets/oplet.ts';
import { SECOND_MS } from '../time/clock.ts';

const MAX_MODULE_BYTES = 4 * 1024 * 1024;
/** This is real time even in a simulation, whose clock stands still until the gateway is open. */
const LOAD_TIMEOUT_SECONDS = 20;

export interface LoadedOplet {
  oplet: Oplet<number, number>;
  /** The hash is of the module's text. */
  hash: string;
}

export async function loadOplet(file: string, options: Record<string, unknown>): Promise<LoadedOplet> {
  leaveRootFor(file);
  const hash = createHash('sha256').update(readTextFile(file, MAX_MODULE_BYTES)).digest('hex');
  try {
    // Node keeps a module for good by its URL, so an edited one needs another.
    const making = from(makeOplet(`${pathToFileURL(file)}?${hash}`, options));
    const tooLate = new Error(`it did not load within ${LOAD_TIMEOUT_SECONDS} seconds`);
    const limit = { first: LOAD_TIMEOUT_SECONDS * SECOND_MS, with: () => throwError(() => tooLate) };
    return { oplet: await firstValueFrom(making.pipe(timeout(limit))), hash };
  } catch (cause) {
    throw new Error(`${file} cannot be used: ${messageOf(cause).replace(/\.$/, '')}.`, { cause });
  }
}

/** The module is handed the library, since it could not import that from a folder such as /etc. */
async function makeOplet(url: string, options: Record<string, unknown>): Promise<Oplet<number, number>> {
  const { default: make } = await import(url);
  if (typeof make !== 'function') throw new Error('its default export must be a function');
  const oplet = await make(structuredClone(options), await import('../oplets/index.ts'));
  if (oplet?.inputs === 1 && oplet.outputs === 1 && typeof oplet.open === 'function') return oplet;
  throw new Error('its function must return an oplet with one input and one output');
}
