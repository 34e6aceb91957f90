import { textOf } from '../../common/text-of.ts';
import { type Clock, MINUTE_MS, SECOND_MS } from '../../time/clock.ts';

/** `last_seen` may count whole seconds, so one burst of reports can share it. */
const BURST_MS = 2 * SECOND_MS;

/**
 * Zigbee2MQTT sends its cache again, as live messages, when it or Home Assistant starts. Only `last_seen` tells.
 * It is compared with its own last value where possible, since the two hosts' clocks may disagree.
 */
export function cachedRepeatCheck(clock: Clock): (stamp: unknown) => boolean {
  let lastSeenMs = Number.POSITIVE_INFINITY;
  let freshAtMs = Number.NEGATIVE_INFINITY;
  return (stamp) => {
    const seenMs = typeof stamp === 'number' ? stamp : Date.parse(textOf(stamp));
    if (Number.isNaN(seenMs)) return false;
    if (seenMs === lastSeenMs) return clock.monotonicMs() - freshAtMs > BURST_MS;
    const isFresh = seenMs > lastSeenMs || clock.wallMs() - seenMs < MINUTE_MS;
    lastSeenMs = seenMs;
    if (isFresh) freshAtMs = clock.monotonicMs();
    return !isFresh;
  };
}
