import { createHash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { firstValueFrom, from, throwError, timeout } from 'rxjs';
import { InputError, messageOf } from '../common/errors.ts';
import { leaveRootFor } from '../common/service-account.ts';
import { readTextFile } from '../common/text-file.ts';
import { MAX_HOLD_SECONDS, type StepOptions } from '../config/chain-options.ts';
import type { Sample } from '../drivers/sample.ts';
import { step } from '../oplets/basic.ts';
import { deadband, deadtime, range, spike } from '../oplets/filters.ts';
import { slidingMedian } from '../oplets/median.ts';
import type { Oplet } from '../oplets/oplet.ts';
import { mean } from '../oplets/statistics.ts';
import type { Stream } from '../oplets/stream.ts';
import { SECOND_MS } from '../time/clock.ts';
import { onQuantity } from './chain-guard.ts';
import { despike } from './curation.ts';

const MAX_MODULE_BYTES = 4 * 1024 * 1024;
/** This is real time even in a simulation, whose clock stands still until the gateway is open. */
const LOAD_TIMEOUT_SECONDS = 20;

interface ChainedSensor {
  name: string;
  /** It begins the names of its oplets. */
  label: string;
  medianOf: number;
}

/** A room's own steps, with their modules loaded. */
export interface Chain {
  /** It differs when the steps do, or the text of a module. */
  readonly version: string;
  /** Adds the steps to one sensor's curated samples. */
  extend(samples: Stream<Sample>, sensor: ChainedSensor): Stream<Sample>;
}

interface LoadedStep {
  opletFor(sensor: ChainedSensor): Oplet<Sample, Sample>;
  moduleHash?: string;
}

export async function loadChain(room: string, steps: StepOptions[]): Promise<Chain> {
  const loaded: (LoadedStep & { options: StepOptions })[] = [];
  for (const [index, options] of steps.entries()) {
    const step = await loadStep(options).catch((cause) => {
      throw new InputError(`Room ${room}, step ${index + 1} of its chain: ${messageOf(cause)}`, { cause });
    });
    loaded.push({ ...step, options });
  }
  return {
    version: JSON.stringify(loaded),
    extend: (curated, sensor) =>
      loaded.reduce((samples, { options, opletFor }, index) => {
        if ((options.sensor ?? sensor.name) !== sensor.name) return samples;
        return samples.pipe(`${sensor.label} step ${index + 1} (${options.oplet})`, opletFor(sensor));
      }, curated),
  };
}

async function loadStep(options: StepOptions): Promise<LoadedStep> {
  if (options.oplet === 'default') return { opletFor: ({ medianOf }) => despike(medianOf) };
  const { quantity } = options;
  if (options.oplet === 'module') {
    const { oplet, hash } = await loadOplet(options.file, options.options);
    return { opletFor: () => onQuantity(quantity, oplet, options.compresses), moduleHash: hash };
  }
  const compresses = options.oplet === 'deadband' || options.oplet === 'deadtime';
  return { opletFor: () => onQuantity(quantity, builtIn(options), compresses) };
}

function builtIn(options: Exclude<StepOptions, { oplet: 'default' | 'module' }>): Oplet<number, number> {
  switch (options.oplet) {
    case 'range':
      return range<number>(options);
    case 'spike':
      return spike<number>(options);
    case 'median':
      return step('map', () => slidingMedian(options.count));
    case 'mean':
      return slidingMean(options.count);
    case 'deadband':
      return deadband<number>({ width: options.width, longestSilenceMs: MAX_HOLD_SECONDS * SECOND_MS });
    case 'deadtime':
      return deadtime(options.seconds * SECOND_MS);
  }
}

function slidingMean(count: number): Oplet<number, number> {
  return step('map', () => {
    const recent = mean();
    let size = 0;
    return (value) => {
      if (size === count) recent.removeOldest();
      else size += 1;
      recent.add(value, 0);
      return recent.result();
    };
  });
}

/** The hash is of the module's text. */
async function loadOplet(
  file: string,
  options: Record<string, unknown>,
): Promise<{ oplet: Oplet<number, number>; hash: string }> {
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
