import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { emulatedPorts } from '../../src/drivers/emulated-ports.ts';
import type { Air } from '../../src/drivers/emulation.ts';
import type { I2cBus } from '../../src/drivers/ports.ts';
import { Scd4xEmulator, type Scd4xEmulatorOptions } from '../../src/drivers/scd4x/emulator.ts';
import { realClock } from '../../src/time/real-clock.ts';

export interface I2cRig {
  chip: Scd4xEmulator;
  /** A child process given these variables finds the chip on `/dev/i2c-1`, and no other bus. */
  env: Record<string, string>;
  close(): Promise<void>;
}

const BUS_NUMBER = 1;
const HEADER_BYTES = 2;
/** How a Raspberry Pi reports a missing acknowledgement. */
const EREMOTEIO = 121;

export async function startI2cRig(air: () => Air, options?: Scd4xEmulatorOptions): Promise<I2cRig> {
  const directory = await mkdtemp(join(tmpdir(), 'casement-i2c-'));
  const library = join(directory, 'i2c-preload.so');
  const source = join(import.meta.dirname, 'i2c-preload.c');
  await promisify(execFile)('gcc', ['-shared', '-fPIC', '-Wall', '-o', library, source, '-ldl']);

  const chip = new Scd4xEmulator(air, realClock, options);
  const bus = emulatedPorts(chip).i2c(BUS_NUMBER);
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    // A child that is killed in mid-transfer resets its connection.
    serve(socket, bus).catch(() => socket.destroy());
  });
  await once(server.listen(join(directory, `i2c-${BUS_NUMBER}`)), 'listening');

  return {
    chip,
    // With io_uring, Node's file calls would bypass the C library.
    env: { LD_PRELOAD: library, I2C_RIG_DIR: directory, UV_USE_IO_URING: '0' },
    async close(): Promise<void> {
      server.close();
      for (const socket of sockets) socket.destroy();
      await rm(directory, { recursive: true, force: true });
    },
  };
}

/** Speaks the protocol set out in i2c-preload.c. A request is one small send, so it arrives as one chunk. */
async function serve(socket: Socket, bus: I2cBus): Promise<void> {
  let address = 0;
  for await (const request of socket as AsyncIterable<Buffer>) {
    const operation = request.toString('ascii', 0, 1);
    const operand = request.readUInt8(1);
    try {
      if (operation === 'S') address = operand;
      if (operation === 'W') await bus.write(address, request.subarray(HEADER_BYTES));
      socket.write(Uint8Array.of(0, ...(operation === 'R' ? await bus.read(address, operand) : [])));
    } catch {
      socket.write(Uint8Array.of(EREMOTEIO));
    }
  }
}
