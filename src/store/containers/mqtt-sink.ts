import type { Sink } from './consumer.ts';

/** The part of an MQTT.js client that the sink uses. */
export interface MqttPublisher {
  readonly connected: boolean;
  publishAsync(topic: string, payload: string, options: { qos: 1 }): Promise<unknown>;
}

/** Publishes each item as one JSON message. The broker's acknowledgement is the confirmation. */
export function mqttSink(client: MqttPublisher, topic: string): Sink {
  if (!/^[^#+\p{Cc}]+$/u.test(topic ?? '')) throw new TypeError(`"${topic}" is not one exact MQTT topic.`);
  return {
    async write(items) {
      // The client would queue them in memory, without bound.
      if (!client.connected) throw new Error('the broker is not connected');
      await Promise.all(items.map((item) => client.publishAsync(topic, JSON.stringify(item), { qos: 1 })));
    },
  };
}
