import { access } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Observable } from 'rxjs';
import { messageOf } from '../../common/errors.ts';
import { suggest } from '../../common/options.ts';
import { SECOND_MS, withinTime } from '../../time/clock.ts';
import { QUANTITIES, type Quantity, type Sample } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { keepRunning } from '../session.ts';
import type { ModuleOptions } from './options.ts';
import { ModuleThread } from './thread.ts';

const CALL_TIMEOUT_MS = 30 * SECOND_MS;
const SWITCHES: readonly Quantity[] = [
  'rain',
  'fire',
  'armed',
  'windAlarm',
  'windowOpen',
  'button',
  'batteryLow',
];

/** Each session loads the file afresh, so a module that has been mended needs no restart of the service. */
export function read(options: ModuleOptions, context: SiteContext): Observable<Sample> {
  const { clock, ports, siteFolder = '.' } = context;
  const file = resolve(siteFolder, options.file);
  let lastThreadGone: Promise<unknown> | undefined;

  return keepRunning(context, async (session) => {
    // Stuck threads must not pile up.
    await lastThreadGone;
    await access(file).catch((cause) => {
      throw new Error(`Cannot find the driver ${file}. Its "file" is taken from the site file's folder.`, {
        cause,
      });
    });
    const thread = new ModuleThread(file, options.options, ports);
    session.onEnd(() => {
      lastThreadGone = thread.end();
    });
    for (;;) {
      const askedAtMs = clock.monotonicMs();
      try {
        const call = withinTime(clock, CALL_TIMEOUT_MS, () => thread.read(), tooLate);
        const value = await session.waitFor(call, 2 * CALL_TIMEOUT_MS);
        if (value !== undefined && value !== null) session.emit(sampleFrom(value));
      } catch (cause) {
        throw new Error(`The driver ${options.file} failed: ${messageOf(cause)}`, { cause });
      }
      await session.sleep(askedAtMs + options.intervalSeconds * SECOND_MS - clock.monotonicMs());
    }
  });
}

function tooLate(): Error {
  return new Error(`It gave no answer in ${CALL_TIMEOUT_MS / SECOND_MS} seconds.`);
}

function sampleFrom(returned: unknown): Sample {
  if (Object.prototype.toString.call(returned) !== '[object Object]') {
    throw new Error('"read" must return an object such as { co2: 600 }, or nothing.');
  }
  const sample: Sample = {};
  for (const [key, value] of Object.entries(returned as object)) {
    const quantity = QUANTITIES.find((known) => known === key);
    if (!quantity) throw new Error(`"${key.slice(0, 40)}" is not a quantity. ${suggest(key, QUANTITIES)}`);
    if (value === undefined || value === null) continue;
    const isSwitch = SWITCHES.includes(quantity);
    if (isSwitch ? ![true, false, 1, 0].includes(value) : !Number.isFinite(value)) {
      throw new Error(`"${quantity}" must be ${isSwitch ? 'true or false' : 'a finite number'}.`);
    }
    sample[quantity] = Number(value);
  }
  return sample;
}
