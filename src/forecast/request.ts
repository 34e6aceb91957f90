import { codeOf, messageOf } from '../common/errors.ts';
import { readAtMost } from '../common/read-at-most.ts';
import type { ForecastHour } from '../control/conditions.ts';
import type { ForecastTrouble } from '../language/english-alarms.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import { checkCurrent, jsonFrom } from './hours.ts';
import type { Provider } from './providers.ts';

const TIMEOUT_SECONDS = 15;
/** A real answer has under a tenth of this, once it is unpacked. */
const MAX_ANSWER_BYTES = 1024 * 1024;

export interface Success {
  /** They are absent if the forecast has not changed. */
  hours: ForecastHour[] | undefined;
  lastModified: string | undefined;
  /** The provider must not be asked again sooner than this. */
  waitMs: number;
  isDeprecated: boolean;
}

export interface Failure {
  trouble: ForecastTrouble;
  /** It quotes neither the address nor the server, since either could show the key. */
  fault: string;
  waitMs: number;
}

/** Asks a provider once. It never rejects. */
export async function requestForecast(
  provider: Provider,
  clock: Clock,
  lastModified?: string,
  abort = new AbortController(),
): Promise<Success | Failure> {
  const timer = clock.after(TIMEOUT_SECONDS * SECOND_MS, () => abort.abort());
  const headers = {
    'User-Agent': provider.userAgent,
    ...(lastModified && { 'If-Modified-Since': lastModified }),
  };
  try {
    const response = await fetch(provider.url, { headers, signal: abort.signal });
    const { status } = response;
    const waitMs = askedWaitMs(response, clock);
    const isUnchanged = status === 304 && lastModified !== undefined;
    if (!response.ok && !isUnchanged) {
      const trouble = status >= 400 && status < 500 ? 'refused' : 'unreachable';
      return { trouble, fault: `it answers with status ${status}`, waitMs };
    }
    const body = await readAtMost(response.body ?? [], MAX_ANSWER_BYTES);
    try {
      if (!body) throw new Error(`it is over ${MAX_ANSWER_BYTES / 1024} kB`);
      return {
        hours: isUnchanged
          ? undefined
          : checkCurrent(provider.hoursFrom(jsonFrom(String(body))), clock.wallMs()),
        lastModified: isUnchanged ? lastModified : (response.headers.get('Last-Modified') ?? undefined),
        waitMs,
        isDeprecated: status === 203,
      };
    } catch (error) {
      return { trouble: 'unusable', fault: messageOf(error), waitMs };
    }
  } catch (error) {
    const fault = abort.signal.aborted
      ? `it gave no answer in ${TIMEOUT_SECONDS} s`
      : `it cannot be reached (${codeOf((error as Error).cause) ?? 'no link'})`;
    return { trouble: 'unreachable', fault, waitMs: 0 };
  } finally {
    timer.cancel();
    // This frees the socket of an answer that was not read.
    abort.abort();
  }
}

/** A time is measured against the server's own clock, since a Pi's may be wrong. */
function askedWaitMs({ headers }: Response, clock: Clock): number {
  const asked = headers.get('Retry-After') ?? headers.get('Expires') ?? '';
  if (/^\d+$/.test(asked)) return Number(asked) * SECOND_MS;
  return Date.parse(asked) - (Date.parse(headers.get('Date') ?? '') || clock.wallMs()) || 0;
}
