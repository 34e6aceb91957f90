import { Observable } from 'rxjs';
import type { Broker } from '../../mqtt/broker.ts';
import type { Sample } from '../sample.ts';
import type { MqttSensorOptions } from './options.ts';
import { safetyInputFault, sampleFrom } from './payload.ts';

export function mqttSensor(
  options: MqttSensorOptions,
  broker: Broker,
  onFault: (message: string) => void,
): Observable<Sample> {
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
