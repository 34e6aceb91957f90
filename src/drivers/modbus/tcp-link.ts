import { connect } from 'node:net';
import { codeOf } from '../../common/errors.ts';
import type { SerialLink } from '../ports.ts';

const MAX_INPUT_BYTES = 1024;

/** A TCP connection that behaves as a serial port does. What is written while it connects waits for it. */
export function tcpLink(host: string, port: number): SerialLink {
  let input = Buffer.alloc(0);
  let failure = 'it hung up';
  const socket = connect({ host, port, noDelay: true });
  socket.on('data', (chunk: Buffer) => {
    input = Buffer.concat([input, chunk]).subarray(-MAX_INPUT_BYTES);
  });
  socket.on('error', (error) => {
    failure = codeOf(error) ?? error.message;
  });
  return {
    write: (bytes) => socket.write(bytes),
    takeInput() {
      if (socket.destroyed && input.length === 0) {
        throw new Error(`No connection to the Modbus server at ${host}:${port}: ${failure}.`);
      }
      const taken = input;
      input = Buffer.alloc(0);
      return taken;
    },
    close: () => socket.destroy(),
  };
}
