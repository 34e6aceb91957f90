import { createSocket, type RemoteInfo, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import {
  type BACNetAddress,
  BvlcResultFormat,
  BvlcResultPurpose,
  NpduControlBit,
  PduType,
} from '@bacnet-js/client';
import * as bvlc from '@bacnet-js/client/dist/lib/bvlc.js';
import * as npdu from '@bacnet-js/client/dist/lib/npdu.js';
import type { BacnetOptions } from '../config/bacnet-options.ts';

const BVLC_HEADER_BYTES = 4;
const MAX_HEADER_BYTES = 32;
const MAX_MAC_BYTES = 18;
const EVERY_NETWORK = 0xffff;
const MAX_HOPS = 255;

/** The gateway is no BBMD, and must say so to whoever takes it for one. */
const BBMD_REFUSALS = new Map([
  [
    BvlcResultPurpose.WRITE_BROADCAST_DISTRIBUTION_TABLE,
    BvlcResultFormat.WRITE_BROADCAST_DISTRIBUTION_TABLE_NAK,
  ],
  [
    BvlcResultPurpose.READ_BROADCAST_DISTRIBUTION_TABLE,
    BvlcResultFormat.READ_BROADCAST_DISTRIBUTION_TABLE_NAK,
  ],
  [BvlcResultPurpose.REGISTER_FOREIGN_DEVICE, BvlcResultFormat.REGISTER_FOREIGN_DEVICE_NAK],
  [BvlcResultPurpose.READ_FOREIGN_DEVICE_TABLE, BvlcResultFormat.READ_FOREIGN_DEVICE_TABLE_NAK],
  [
    BvlcResultPurpose.DELETE_FOREIGN_DEVICE_TABLE_ENTRY,
    BvlcResultFormat.DELETE_FOREIGN_DEVICE_TABLE_ENTRY_NAK,
  ],
  [BvlcResultPurpose.DISTRIBUTE_BROADCAST_TO_NETWORK, BvlcResultFormat.DISTRIBUTE_BROADCAST_TO_NETWORK_NAK],
]);

/** Another BACnet device. With `routed`, the address and port are those of the router that it stands behind. */
export interface Peer {
  address: string;
  port: number;
  routed?: Pick<BACNetAddress, 'net' | 'adr'> | undefined;
}

export function peerKey({ address, port, routed }: Peer): string {
  return `${address}:${port}/${routed?.net}/${routed?.adr}`;
}

/** Carries APDUs over UDP. It hears its own subnet's broadcasts, and sends only to one peer at a time. */
export class Link {
  private sockets: Socket[] = [];
  private bound: Socket | undefined;

  constructor(
    private readonly options: BacnetOptions,
    private readonly onApdu: (apdu: Buffer, peer: Peer, isBroadcast: boolean) => void,
  ) {}

  async listen(): Promise<void> {
    const { host } = this.options;
    try {
      const socket = await this.bind(host, false);
      // A socket that is bound to one address hears no broadcast, which is how a Who-Is usually comes.
      const broadcast = broadcastAddressOf(host);
      if (broadcast) await this.bind(broadcast, true);
      this.bound = socket;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  get isListening(): boolean {
    return this.bound !== undefined;
  }

  send(apdu: Buffer, peer: Peer): void {
    const header = { buffer: Buffer.alloc(MAX_HEADER_BYTES), offset: 0 };
    const isRequest = (apdu.readUInt8(0) & 0xf0) === PduType.CONFIRMED_REQUEST;
    npdu.encode(header, isRequest ? NpduControlBit.EXPECTING_REPLY : 0, peer.routed, undefined, MAX_HOPS);
    this.sendFrame(
      BvlcResultPurpose.ORIGINAL_UNICAST_NPDU,
      peer,
      header.buffer.subarray(0, header.offset),
      apdu,
    );
  }

  close(): void {
    this.bound = undefined;
    for (const socket of this.sockets.splice(0)) socket.close();
  }

  private async bind(address: string, isBroadcast: boolean): Promise<Socket> {
    // Several devices on one machine may share a broadcast address, but never their own.
    const socket = createSocket({ type: 'udp4', reuseAddr: isBroadcast });
    this.sockets.push(socket);
    // A datagram that cannot be sent is as good as lost, and BACnet retries for itself.
    socket.on('error', () => {});
    socket.on('message', (frame, sender) => this.hear(frame, sender));
    await once(socket.bind(this.options.port, address), 'listening');
    return socket;
  }

  private sendFrame(purpose: BvlcResultPurpose, { address, port }: Peer, ...parts: Buffer[]): void {
    const frame = Buffer.concat([Buffer.alloc(BVLC_HEADER_BYTES), ...parts]);
    bvlc.encode(frame, purpose, frame.length);
    this.bound?.send(frame, port, address);
  }

  /** Whether a peer may be heard and answered. */
  admits({ address, port }: Peer): boolean {
    return port > 0 && (this.options.clients?.includes(address) ?? true);
  }

  private hear(frame: Buffer, sender: RemoteInfo): void {
    const header = bvlc.decode(frame, 0);
    if (!header || !this.admits(sender)) return;
    const refusal = BBMD_REFUSALS.get(header.func);
    if (refusal) this.sendFrame(BvlcResultPurpose.BVLC_RESULT, sender, Buffer.of(0, refusal));
    const isForwarded = header.func === BvlcResultPurpose.FORWARDED_NPDU;
    const isBroadcast = isForwarded || header.func === BvlcResultPurpose.ORIGINAL_BROADCAST_NPDU;
    if (!isBroadcast && header.func !== BvlcResultPurpose.ORIGINAL_UNICAST_NPDU) return;
    const { address, port } = isForwarded
      ? { address: frame.subarray(4, 8).join('.'), port: frame.readUInt16BE(8) }
      : sender;

    const network = npdu.decode(frame, header.len);
    if (!network || network.funct & NpduControlBit.NETWORK_LAYER_MESSAGE) return;
    const { source, destination } = network;
    if (destination && destination.net !== EVERY_NETWORK) return;
    if (source && (!source.adr || source.adr.length > MAX_MAC_BYTES)) return;
    const peer = { address, port, routed: source && { net: source.net, adr: source.adr } };
    const apdu = frame.subarray(header.len + network.len);
    if (apdu.length >= 2 && this.admits(peer))
      this.onApdu(apdu, peer, isBroadcast || destination !== undefined);
  }
}

/** Loopback has none, and nor has a point-to-point link. It throws while the address's interface is down. */
function broadcastAddressOf(host: string): string | undefined {
  if (host === '0.0.0.0' || host.startsWith('127.')) return undefined;
  const own = Object.values(networkInterfaces())
    .flat()
    .find((each) => each?.address === host);
  if (!own) throw new Error('its network interface is down');
  const mask = own.netmask.split('.').map(Number);
  if ((mask[3] ?? 0) >= 254) return undefined;
  return host
    .split('.')
    .map((octet, index) => Number(octet) | (255 - (mask[index] ?? 0)))
    .join('.');
}
