import { type ContainerParts, checkContainers, SiteContainers } from '../automation/containers.ts';
import type { ContainersOptions } from '../config/container-options.ts';
import { mqttSink } from '../store/containers/mqtt-sink.ts';
import { SettledLink } from './settled-link.ts';
import { namedCommands } from './time-sliced.ts';
import type { BrokerLink } from './topics.ts';

const MAX_UNANSWERED = 2000;

export { checkContainers };

type ContainerLinkParts = BrokerLink & Omit<ContainerParts, 'mqttSink'>;

/** Runs a site's containers on MQTT. Returns a function that closes them. */
export function startContainers(options: ContainersOptions, parts: ContainerLinkParts): () => void {
  const { broker, topics, clock } = parts;
  const root = `${topics.root}/containers`;
  const link = new SettledLink(broker, clock);
  const containers = new SiteContainers(options, {
    ...parts,
    mqttSink: (container, path) => mqttSink(link, `${root}/${container}/${path}`),
  });
  const accept = namedCommands(parts, root, MAX_UNANSWERED);
  const stopListening = accept('set', (name, json) => containers.command(name, json));
  return () => {
    containers.close();
    link.close();
    stopListening();
  };
}
