import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import { LOOPBACK } from './processes.ts';

const TICK_MS = 10;

/** A way to a broker on loopback that can be cut, and whose uplink can be throttled behind a deep buffer. */
export class SlowLink {
  url = '';
  bytesPerSecond = Number.POSITIVE_INFINITY;
  private isCut = false;
  private readonly sockets = new Set<Socket>();

  static async to(brokerUrl: string): Promise<SlowLink> {
    const link = new SlowLink();
    const server = createServer({ noDelay: true }, (near) =>
      link.carry(near, Number(new URL(brokerUrl).port)),
    );
    onTestFinished(() => {
      link.cut();
      server.close();
    });
    await once(server.listen(0, LOOPBACK), 'listening');
    link.url = `mqtt://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
    return link;
  }

  cut(): void {
    this.isCut = true;
    for (const socket of this.sockets) socket.destroy();
  }

  mend(): void {
    this.isCut = false;
  }

  private carry(near: Socket, port: number): void {
    if (this.isCut) {
      near.destroy();
      return;
    }
    const far = connect({ host: LOOPBACK, port, noDelay: true });
    let waiting = Buffer.alloc(0);
    const forward = (): void => {
      const bytes = waiting.subarray(0, (this.bytesPerSecond * TICK_MS) / 1000);
      waiting = waiting.subarray(bytes.length);
      if (bytes.length > 0) far.write(bytes);
    };
    const timer = setInterval(forward, TICK_MS);
    near.on('data', (bytes) => {
      waiting = Buffer.concat([waiting, bytes]);
      if (this.bytesPerSecond === Number.POSITIVE_INFINITY) forward();
    });
    far.pipe(near);
    for (const socket of [near, far]) {
      this.sockets.add(socket);
      socket.on('error', () => {});
      socket.on('close', () => {
        clearInterval(timer);
        near.destroy();
        far.destroy();
      });
    }
  }
}
