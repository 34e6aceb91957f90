import { createSocket } from 'node:dgram';
import { EventEmitter, once } from 'node:events';
import library, { ApplicationTag, ObjectType, PropertyIdentifier as Property } from '@bacnet-js/client';
import { onTestFinished } from 'vitest';
import { LOOPBACK } from './processes.ts';

const Client = library.default ?? library;
export const DEVICE = { type: ObjectType.DEVICE, instance: 1201 };

export async function freeUdpPort() {
  const socket = createSocket('udp4');
  await once(socket.bind(0, LOOPBACK), 'listening');
  const { port } = socket.address();
  await once(socket.close(), 'close');
  return port;
}

/** Puts an APDU, written in hexadecimal, into a unicast frame. */
export function frameOf(apdu, network = '0104', purpose = '0a') {
  const frame = Buffer.from(`81${purpose}0000${network}${apdu}`.replaceAll(' ', ''), 'hex');
  frame.writeUInt16BE(frame.length, 2);
  return frame;
}

/** The library's client, on a socket that can reach only one port on loopback. Every frame is kept. */
export async function connectBms(port, ownAddress = LOOPBACK) {
  const socket = createSocket('udp4');
  await once(socket.bind(0, ownAddress), 'listening');
  const frames = [];
  const send = (frame) => {
    frames.push({ isFromGateway: false, frame });
    socket.send(frame, port, LOOPBACK);
  };
  const transport = Object.assign(new EventEmitter(), {
    open() {},
    close: () => socket.close(),
    getMaxPayload: () => 1482,
    send: (buffer, length) => send(Buffer.from(buffer.subarray(0, length))),
  });
  const device = { address: `${LOOPBACK}:${port}` };
  socket.on('message', (frame) => {
    frames.push({ isFromGateway: true, frame });
    transport.emit('message', frame, device.address);
  });
  const client = new Client({ transport, apduTimeout: 20_000 });
  onTestFinished(() => client.close());

  const notifications = [];
  const hear = ({ payload }) => {
    const [value, flags] = payload.values.map((each) => each.value[0].value);
    notifications.push({ instance: payload.monitoredObjectId.instance, value, flags: flags.value[0] });
  };
  client.on('covNotifyUnconfirmed', hear);
  client.on('covNotify', (message) => {
    hear(message);
    if (bms.acknowledges) client.simpleAckResponse(device, message.service, message.invokeId);
  });

  const values = async (id, property, arrayIndex) =>
    (await client.readProperty(device, id, property, { arrayIndex })).values.map(({ value }) => value);
  const ids = new Map();
  const bms = {
    client,
    device,
    port: socket.address().port,
    frames,
    notifications,
    acknowledges: true,
    send,
    values,
    /** Sends a frame, and gives the next that comes in hexadecimal, less its link header. */
    async exchange(frame) {
      send(frame);
      const [answer] = await once(socket, 'message');
      return answer.subarray(4).toString('hex');
    },
    /** Whatever the gateway had sent, and what answers to that led to, has arrived when this resolves. */
    async settle() {
      for (let round = 0; round < 2; round += 1) await values(DEVICE, Property.OBJECT_NAME);
    },
    /** Finds every object as a BMS does without segmentation: by the list's length, and then one at a time. */
    async discover() {
      ids.clear();
      const [count] = await values(DEVICE, Property.OBJECT_LIST, 0);
      for (let index = 1; index <= count; index += 1) {
        const [id] = await values(DEVICE, Property.OBJECT_LIST, index);
        ids.set((await values(id, Property.OBJECT_NAME))[0], id);
      }
      return new Map(ids);
    },
    idOf: (name) => ids.get(name),
    read: async (name, property = Property.PRESENT_VALUE) => (await values(ids.get(name), property))[0],
    flagsOf: async (name) => (await bms.read(name, Property.STATUS_FLAGS)).value[0],
    prioritiesOf: (name) => values(ids.get(name), Property.PRIORITY_ARRAY),
    write: (name, value, priority, type = ApplicationTag.REAL) =>
      client.writeProperty(device, ids.get(name), Property.PRESENT_VALUE, [{ type, value }], { priority }),
    subscribe: (name, { isConfirmed = false, seconds = 3600, cancels = false, process = 7 } = {}) =>
      client.subscribeCov(device, ids.get(name), process, cancels, isConfirmed, seconds),
  };
  return bms;
}
