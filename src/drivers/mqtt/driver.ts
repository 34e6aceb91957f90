import { Observable } from 'rxjs';
import type { Sample } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import type { MqttSensorOptions } from './options.ts';
import { safetyInputFault, sampleFrom } from './payload.ts';

export function read(options: MqttSensorOptions, { broker, onFault }: SiteContext): Observable<Sample> {
  return new Observable((subscriber) =>
    broker.listen(options.topic, 'readings', (payload) => {
      let json: unknown;
      try {
        json = JSON.parse(payload);
      } catch {
        onFault(`a message on ${options.topic} is not JSON`);
        return;
      }
      const sample = sampleFrom(json, options.fields);
      subscriber.next(sample);
      const fault = safetyInputFault(json, options.fields, sample);
      if (fault !== undefined) onFault(fault);
    }),
  );
}
