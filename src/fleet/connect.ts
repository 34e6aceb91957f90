import { randomBytes } from 'node:crypto';
import * as v from 'valibot';
import { InputError } from '../common/errors.ts';
import { silentLog } from '../common/log.ts';
import { Broker } from '../mqtt/broker.ts';
import { resolveEndpoint } from '../mqtt/endpoint.ts';
import { type MqttOptions, topicLevel } from '../mqtt/options.ts';
import { SECOND_MS, waitAtMost } from '../time/clock.ts';
import { realClock as clock } from '../time/real-clock.ts';
import { FleetClient } from './client.ts';
import { fleetTopic } from './transport.ts';

export type BrokerAddress = MqttOptions & { url: string };

/**
 * Gives `work` a client on a broker, which is described as in a site file. The client's name in topics is its user
 * name, or else "operator". Relative paths start from `folder`.
 */
export async function withFleet<Result>(
  address: BrokerAddress,
  work: (client: FleetClient) => Promise<Result>,
  folder = '.',
): Promise<Result> {
  const endpoint = await resolveEndpoint(address, folder, process.env);
  const name = endpoint.username ?? 'operator';
  if (!v.is(topicLevel, name)) throw new InputError('The MQTT user name must be fit for a level of a topic.');
  const clientId = `casement-fleet-${randomBytes(4).toString('hex')}`;
  const broker = new Broker({ endpoint, clientId, clock, log: silentLog });
  try {
    await new Promise((resolve, reject) => {
      broker.onLink(resolve);
      broker.connect((cause) => reject(new Error(`No link to the broker at ${endpoint.label}: ${cause}.`)));
    });
    return await work(await FleetClient.open(broker, name, clock));
  } finally {
    // Once the broker has confirmed this, it has everything before it.
    await waitAtMost(
      clock,
      SECOND_MS,
      broker.deliver({ topic: fleetTopic(name, name), payload: '', retain: false }),
    );
    broker.disconnect();
  }
}
