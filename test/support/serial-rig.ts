import { spawn } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Air } from '../../src/drivers/emulation.ts';
import { Mhz19Emulator } from '../../src/drivers/mhz19/emulator.ts';
import { realClock } from '../../src/time/real-clock.ts';

export interface SerialRig {
  chip: Mhz19Emulator;
  /** A terminal with the chip on its far end. It vanishes while unplugged, as a USB adapter's does. */
  path: string;
  unplug(): Promise<void>;
  replug(): Promise<void>;
  close(): Promise<void>;
}

/** The chip needs no warm-up, so that tests on real time stay short. */
export async function startSerialRig(air: () => Air): Promise<SerialRig> {
  const directory = await mkdtemp(join(tmpdir(), 'casement-serial-'));
  const path = join(directory, 'ttyUSB0');
  const chip = new Mhz19Emulator(air, realClock, { warmUpMs: 0 });
  let unplug = await plugIn(chip, path);
  return {
    chip,
    path,
    unplug: () => unplug(),
    async replug(): Promise<void> {
      chip.powerDip();
      unplug = await plugIn(chip, path);
    },
    async close(): Promise<void> {
      await unplug();
      await rm(directory, { recursive: true, force: true });
    },
  };
}

/** socat makes the pty pair and relays its master side over stdio. Returns the way to unplug it. */
async function plugIn(chip: Mhz19Emulator, path: string): Promise<() => Promise<void>> {
  const socat = spawn('socat', ['-d', '-d', `pty,raw,echo=0,link=${path}`, 'stdio']);
  const closed = new Promise((resolve) => socat.on('close', resolve));
  socat.stdout.on('data', (bytes: Buffer) => socat.stdin.write(chip.respondTo(bytes)));
  // A reply that is under way when the plug is pulled is lost.
  socat.stdin.on('error', () => {});

  await new Promise<void>((resolve, reject) => {
    let log = '';
    socat.stderr.on('data', (text: Buffer) => {
      log += text;
      if (log.includes('starting data transfer loop')) resolve();
    });
    socat.on('error', reject).on('close', () => reject(new Error(`socat ended early: ${log}`)));
  });

  return async () => {
    socat.kill();
    await closed;
  };
}
