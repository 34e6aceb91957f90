import type { Log } from '../common/log.ts';
import { gatewayName, type Site } from '../config/site.ts';
import { Topics } from '../hub/topics.ts';
import { Broker } from '../mqtt/broker.ts';
import { type Endpoint, plainEndpoint } from '../mqtt/endpoint.ts';
import { realClock } from '../time/real-clock.ts';

/** A site's broker, not yet connected. */
export interface Link {
  broker: Broker;
  topics: Topics;
  /** It is set when the broker is our own. */
  embeddedPort: number | undefined;
  close(): Promise<void>;
}

/** With no `remote` broker, it starts the embedded one. */
export async function openLink(site: Site, remote: Endpoint | undefined, log: Log): Promise<Link> {
  const name = gatewayName(site);
  const topics = new Topics(name);
  const brokerAt = (endpoint: Endpoint): Broker =>
    new Broker({
      endpoint,
      clientId: `casement-${name}`,
      will: topics.status('offline'),
      clock: realClock,
      log,
    });

  if (remote)
    return { broker: brokerAt(remote), topics, embeddedPort: undefined, close: () => Promise.resolve() };
  const { LOOPBACK, startEmbeddedBroker } = await import('../mqtt/embedded-broker.ts');
  const { port, close } = await startEmbeddedBroker(site.mqtt.embeddedPort, log);
  return { broker: brokerAt(plainEndpoint(LOOPBACK, port)), topics, embeddedPort: port, close };
}
