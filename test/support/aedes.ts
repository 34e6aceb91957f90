import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { Aedes } from 'aedes';
import { onTestFinished } from 'vitest';
import { LOOPBACK } from './processes.ts';

/** A broker outside the service that speaks only MQTT 3.1.1. Returns its URL. */
export async function startAedes(options = {}): Promise<string> {
  const aedes = await Aedes.createBroker(options);
  const server = createServer({ noDelay: true }, (socket) => aedes.handle(socket));
  onTestFinished(() => {
    server.close();
    aedes.close();
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  return `mqtt://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}
