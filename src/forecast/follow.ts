import { messageOf } from '../common/errors.ts';
import { clamp } from '../common/numbers.ts';
import type { Broker } from '../mqtt/broker.ts';
import { memberOf } from '../mqtt/json-path.ts';
import { type Backoff, backoffMs } from '../time/backoff.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, type Timer } from '../time/clock.ts';
import { checkCurrent, forecastHoursFrom, jsonFrom } from './hours.ts';
import { ForecastKeeper, type KeeperParts } from './keeper.ts';
import type { Provider } from './providers.ts';
import { requestForecast } from './request.ts';

const POLL_EVERY_MS = HOUR_MS;
const RETRIES: Backoff = { firstMs: 2 * MINUTE_MS, maxMs: HOUR_MS };
/** A refusal is not mended by asking again soon. */
const RETRIES_WHEN_REFUSED: Backoff = { firstMs: 30 * MINUTE_MS, maxMs: 6 * HOUR_MS };
/** Each wait is longer by up to this share, so that gateways which start together do not ask together. */
const SPREAD = 0.2;

/** Asks a provider for as long as the service runs. `random` gives 0 to 1. Returns a function that stops it. */
export function followProvider(provider: Provider, parts: KeeperParts, random: () => number): () => void {
  const { clock, log } = parts;
  const keeper = new ForecastKeeper(provider.name, provider.source, parts);
  let timer: Timer;
  let abort: AbortController | undefined;
  let failures = 0;
  let isClosed = false;
  let hasWarned = false;

  const askAfter = (waitMs: number): void => {
    const boundedMs = clamp(waitMs, 0, DAY_MS);
    timer = clock.after(boundedMs + random() * SPREAD * Math.max(boundedMs, MINUTE_MS), () => void ask());
  };
  const ask = async (): Promise<void> => {
    abort = new AbortController();
    const answer = await requestForecast(provider, clock, keeper.saved?.lastModified, abort);
    if (isClosed) return;
    if ('trouble' in answer) {
      keeper.fail(answer.trouble, answer.fault);
      const backoff = answer.trouble === 'refused' ? RETRIES_WHEN_REFUSED : RETRIES;
      askAfter(Math.max(answer.waitMs, backoffMs(++failures, backoff)));
      return;
    }
    if (answer.isDeprecated && !hasWarned)
      log.warn(`${provider.name} will soon end this service. Upgrade Casement.`);
    hasWarned ||= answer.isDeprecated;
    failures = 0;
    const waitMs = clamp(answer.waitMs, POLL_EVERY_MS, DAY_MS);
    const { saved } = keeper;
    keeper.accept({
      hours: answer.hours ?? saved?.hours ?? [],
      receivedWallMs: answer.hours || !saved ? clock.wallMs() : saved.receivedWallMs,
      lastModified: answer.lastModified,
      expiresWallMs: clock.wallMs() + waitMs,
    });
    askAfter(waitMs);
  };

  // A date that has gone far back says nothing of when the saved forecast expires.
  const leftMs = (keeper.saved?.expiresWallMs ?? 0) - clock.wallMs();
  askAfter(leftMs > DAY_MS ? 0 : leftMs);
  return () => {
    isClosed = true;
    timer.cancel();
    abort?.abort();
    keeper.close();
  };
}

/** Takes a list of hours, bare or under "forecast", from a topic. Returns a function that stops it. */
export function followTopic(topic: string, parts: KeeperParts & { broker: Broker }): () => void {
  const { broker, clock } = parts;
  const keeper = new ForecastKeeper(`the topic ${topic}`, `mqtt ${topic}`, parts);
  const stopListening = broker.listen(topic, 'status', (payload, _, isRetained) => {
    if (payload === '') return;
    try {
      const json = jsonFrom(payload);
      const hours = checkCurrent(forecastHoursFrom(memberOf(json, 'forecast') ?? json), clock.wallMs());
      // A retained message may have lain there for days, and only its first hour tells.
      const sentWallMs = isRetained ? (hours[0]?.wallMs ?? 0) : Number.POSITIVE_INFINITY;
      keeper.accept({ hours, receivedWallMs: Math.min(clock.wallMs(), sentWallMs) });
    } catch (error) {
      keeper.fail('unusable', messageOf(error));
    }
  });
  return () => {
    stopListening();
    keeper.close();
  };
}
