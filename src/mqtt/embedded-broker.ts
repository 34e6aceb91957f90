import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { Readable } from 'node:stream';
import { Aedes } from 'aedes';
import { codeOf, InputError } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { SECOND_MS } from '../time/clock.ts';

export const LOOPBACK = '127.0.0.1';
const DEFAULT_PORT = 1883;
/** A client that stops reading holds up everyone's messages, rain readings included, until it is dropped. */
const FROZEN_CLIENT_MS = 3 * SECOND_MS;
const COMMAND_TOPIC = /^casement\/.+\/(set|publish)$/;

interface EmbeddedBroker {
  port: number;
  close(): Promise<void>;
}

/** Describes the part of Aedes's persistence that its types leave out. */
interface RetainedMessages {
  storeRetained(packet: { topic: string; payload: { length: number } }): Promise<void>;
  createRetainedStreamCombi(filters: string[]): Readable;
}

/**
 * Starts a broker for this machine alone, as it has no passwords. By default it takes port 1883, or any if that is
 * busy.
 */
export async function startEmbeddedBroker(port: number | undefined, log: Log): Promise<EmbeddedBroker> {
  const aedes = await Aedes.createBroker({
    drainTimeout: FROZEN_CLIENT_MS,
    // A lasting session's queue is in our memory and has no limit, so a client that never returned would fill it.
    preConnect(_client, packet, proceed) {
      packet.clean = true;
      proceed(null, true);
    },
  });
  skipNeedlessSearches((aedes as unknown as { persistence: RetainedMessages }).persistence);
  const defaultAuthorize = aedes.authorizePublish.bind(aedes);
  // MQTT 3.1.1 hides the retain flag of a live message from the gateway, so a retained command is emptied here.
  aedes.authorizePublish = (client, packet, allow) => {
    if (packet.retain && COMMAND_TOPIC.test(packet.topic)) packet.payload = Buffer.alloc(0);
    defaultAuthorize(client, packet, allow);
  };
  const closeAedes = (): Promise<void> => new Promise((resolve) => aedes.close(resolve));
  const server = createServer({ noDelay: true }, (socket) => aedes.handle(socket));
  try {
    await once(server.listen(port ?? DEFAULT_PORT, LOOPBACK), 'listening');
  } catch (error) {
    if (port !== undefined) {
      await closeAedes();
      throw new InputError(
        `The embedded broker cannot listen on port ${port} (${codeOf(error)}). Choose another.`,
      );
    }
    log.warn(
      `Port ${DEFAULT_PORT} is taken, so the embedded broker uses another. Is a broker running there already?`,
    );
    await once(server.listen(0, LOOPBACK), 'listening');
  }
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      server.close();
      await closeAedes();
    },
  };
}

/** Aedes searches every room's retained state for each sensor that subscribes, while all readings wait. */
function skipNeedlessSearches(persistence: RetainedMessages): void {
  const topics = new Set<string>();
  const store = persistence.storeRetained.bind(persistence);
  const search = persistence.createRetainedStreamCombi.bind(persistence);
  persistence.storeRetained = (packet) => {
    if (packet.payload.length > 0) topics.add(packet.topic);
    else topics.delete(packet.topic);
    return store(packet);
  };
  persistence.createRetainedStreamCombi = (filters) =>
    search(filters.filter((filter) => topics.has(filter) || /[+#]/.test(filter)));
}
