import { Observable } from 'rxjs';
import type { Sample } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { toOurUnits, type Units } from '../units.ts';
import { type Feed, feedsOf } from './feeds.ts';
import { HeldStates } from './held-states.ts';
import { cachedRepeatCheck } from './last-seen.ts';
import type { MqttSensorOptions } from './options.ts';
import { readersOf } from './payload.ts';

export function read(options: MqttSensorOptions, context: SiteContext): Observable<Sample> {
  const { broker, clock, onFault } = context;
  // Tasmota names its unit in each message, and has been converted by it already.
  const temperatureUnit = options.preset === 'tasmota' ? 'C' : options.temperatureUnit;
  const units: Units = { temperatureUnit, windUnit: options.windUnit };

  return new Observable((subscriber) => {
    const states = new HeldStates(options, context, (sample) => subscriber.next(sample));
    subscriber.add(() => states.close());

    const follow = ({ topic, fields, parse }: Feed): (() => void) => {
      const { sampleFrom, faultIn } = readersOf(fields);
      const isCachedRepeat = cachedRepeatCheck(clock);
      return broker.listen(topic, 'status', (payload, _, isRetained) => {
        let json: unknown;
        try {
          json = parse(payload);
        } catch {
          if (!isRetained) onFault(`a message on ${topic} is not JSON`);
          return;
        }
        const sample = toOurUnits(sampleFrom(json), units);
        if (isRetained || isCachedRepeat(json)) {
          states.recall(sample);
          return;
        }
        subscriber.next(states.hear(sample));
        const fault = faultIn(json, sample);
        if (fault !== undefined) onFault(fault);
      });
    };
    for (const feed of feedsOf(options, onFault)) subscriber.add(follow(feed));
  });
}
