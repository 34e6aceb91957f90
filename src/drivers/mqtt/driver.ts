import { Observable, type Subscriber } from 'rxjs';
import { memberOf } from '../../mqtt/json-path.ts';
import type { Sample } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { type Feed, feedsOf } from './feeds.ts';
import { HeldStates } from './held-states.ts';
import { cachedRepeatCheck } from './last-seen.ts';
import type { MqttSensorOptions } from './options.ts';
import { readersOf } from './payload.ts';

export function read(options: MqttSensorOptions, context: SiteContext): Observable<Sample> {
  return new Observable((subscriber) => {
    const states = new HeldStates(options, context, (sample) => subscriber.next(sample));
    subscriber.add(() => states.close());
    for (const feed of feedsOf(options, context.onFault))
      subscriber.add(follow(feed, options, context, states, subscriber));
  });
}

/** Returns a function that stops the listening. */
function follow(
  { topic, fields, parse }: Feed,
  options: MqttSensorOptions,
  { broker, clock, onFault }: SiteContext,
  states: HeldStates,
  subscriber: Subscriber<Sample>,
): () => void {
  // Tasmota names its unit in each message, and has been converted by it already.
  const temperatureUnit = options.preset === 'tasmota' ? 'C' : options.temperatureUnit;
  const { sampleFrom, faultIn } = readersOf(fields, { temperatureUnit, windUnit: options.windUnit });
  const isCachedRepeat = cachedRepeatCheck(clock);
  return broker.listen(topic, 'status', (payload, _, isRetained) => {
    let json: unknown;
    try {
      json = parse(payload);
    } catch {
      if (!isRetained) onFault(`a message on ${topic} is not JSON`);
      return;
    }
    const sample = sampleFrom(json);
    const lastSeen = memberOf(json, 'last_seen');
    if (isRetained || (lastSeen !== undefined && isCachedRepeat(lastSeen))) {
      states.recall(sample);
      return;
    }
    subscriber.next(states.hear(sample));
    const fault = faultIn(json, sample);
    if (fault !== undefined) onFault(fault);
  });
}
