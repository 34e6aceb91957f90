import * as v from 'valibot';
import type { ContainersOptions } from '../config/container-options.ts';
import { type ContainerParts, checkContainers, SiteContainers } from '../gateway/containers.ts';
import type { Broker } from '../mqtt/broker.ts';
import { topicLevel } from '../mqtt/options.ts';
import { mqttSink } from '../store/containers/mqtt-sink.ts';
import { SECOND_MS, sleep } from '../time/clock.ts';
import type { Topics } from './topics.ts';

/** A broker that has just restarted has no subscribers yet, and would confirm the backlog to nobody. */
const SETTLE_MS = 2 * SECOND_MS;

export { checkContainers };

export interface ContainerLinkParts extends Omit<ContainerParts, 'mqttSink'> {
  broker: Broker;
  topics: Topics;
  /** Parses a command, performs it, and publishes how that went. */
  takeCommand(resultTopic: string, payload: string, perform: (json: unknown) => Promise<void>): void;
}

/** Runs a site's containers on MQTT. Returns a function that closes them. */
export function startContainers(options: ContainersOptions, parts: ContainerLinkParts): () => void {
  const { broker, topics, clock } = parts;
  const root = `${topics.root}/containers`;
  let settled = Promise.resolve();
  const publisher = {
    get connected() {
      return broker.isConnected;
    },
    async publishAsync(topic: string, payload: string) {
      await settled;
      await broker.deliver({ topic, payload, retain: false });
    },
  };
  const containers = new SiteContainers(options, {
    ...parts,
    mqttSink: (container, path) => mqttSink(publisher, `${root}/${container}/${path}`),
  });
  const stops = [
    () => containers.close(),
    broker.onLink((isUp) => {
      if (isUp) settled = sleep(clock, SETTLE_MS);
    }),
    broker.listen(`${root}/+/set`, 'commands', (payload, topic) => {
      const name = topic.split('/').at(-2) ?? '';
      // An unsafe name in the answer's topic would break the link.
      if (!v.is(topicLevel, name)) return;
      parts.takeCommand(`${root}/${name}/result`, payload, (json) => containers.command(name, json));
    }),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
