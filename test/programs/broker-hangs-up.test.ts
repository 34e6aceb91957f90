import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { ROOT } from '../support/observer.ts';
import { LOOPBACK } from '../support/processes.ts';

/** In a short CONNECT packet: after its type, one or two length bytes, and the name "MQTT". */
const protocolVersionOf = (packet: Buffer): number => packet.readUInt8(packet.indexOf('MQTT') + 4);

/** Stands before the broker, and closes without a word the connections that `hangsUpOn` picks. */
async function startProxy(
  broker: Mosquitto,
  hangsUpOn: (protocolVersion: number) => boolean,
): Promise<string> {
  const relay = (socket: Socket, packet: Buffer): void => {
    const upstream = connect(broker.port, LOOPBACK);
    upstream.write(packet);
    pipeline(socket, upstream, socket, () => {});
  };
  const server = createServer((socket) => {
    socket.on('error', () => {});
    socket.once('data', (packet) =>
      hangsUpOn(protocolVersionOf(packet)) ? socket.end() : relay(socket, packet),
    );
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, LOOPBACK), 'listening');
  return `mqtt://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
}

test('one lost connection does not cost MQTT 5, and with it the guard against retained commands', async () => {
  const broker = await Mosquitto.started();
  let attempts = 0;
  const url = await startProxy(broker, () => ++attempts === 1);
  const observer = await broker.observe();
  new Installation({ mqtt: { url } }).start();
  await observer.statusBecomes('online');

  await observer.publish(`${ROOT}/rooms/lab/set`, { id: 'retained', window: 1 }, true);
  await observer.command({ id: 'plain', mode: 'auto' });
  expect(observer.results()).toEqual([{ id: 'plain', ok: true }]);
});

test('a broker that always hangs up on MQTT 5 is reached with 3.1.1', async () => {
  const broker = await Mosquitto.started();
  const url = await startProxy(broker, (protocolVersion) => protocolVersion === 5);
  const observer = await broker.observe();
  new Installation({ mqtt: { url } }).start();
  await observer.statusBecomes('online');
});
