import * as v from 'valibot';
import { type ContainerParts, checkContainers, SiteContainers } from '../automation/containers.ts';
import type { Log } from '../common/log.ts';
import type { ContainersOptions } from '../config/container-options.ts';
import type { Broker } from '../mqtt/broker.ts';
import { topicLevel } from '../mqtt/options.ts';
import { mqttSink } from '../store/containers/mqtt-sink.ts';
import { answering } from './answering.ts';
import { SettledLink } from './settled-link.ts';
import { timeSliced } from './time-sliced.ts';
import type { Topics } from './topics.ts';

const MAX_UNANSWERED = 2000;

export { checkContainers };

interface ContainerLinkParts extends Omit<ContainerParts, 'mqttSink'> {
  broker: Broker;
  topics: Topics;
  log: Log;
}

/** Runs a site's containers on MQTT. Returns a function that closes them. */
export function startContainers(options: ContainersOptions, parts: ContainerLinkParts): () => void {
  const { broker, topics, clock } = parts;
  const root = `${topics.root}/containers`;
  const link = new SettledLink(broker, clock);
  const take = timeSliced(parts, answering(parts, MAX_UNANSWERED));
  const containers = new SiteContainers(options, {
    ...parts,
    mqttSink: (container, path) => mqttSink(link, `${root}/${container}/${path}`),
  });
  const stops = [
    () => containers.close(),
    () => link.close(),
    broker.listen(`${root}/+/set`, 'commands', (payload, topic) => {
      const name = topic.split('/').at(-2) ?? '';
      // An unsafe name in the answer's topic would break the link.
      if (!v.is(topicLevel, name)) return;
      take(`${root}/${name}/result`, payload, (json) => containers.command(name, json));
    }),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
