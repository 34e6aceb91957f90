import { messageOf } from '../common/errors.ts';
import type { I2cBus } from './ports.ts';
import type { DetectContext } from './sensor-kind.ts';
import { type DriverSession, runOnce } from './session.ts';

/** Node's timers can fire up to a millisecond early, which is the whole of some chips' shortest wait. */
const TIMER_SLACK_MS = 1;

export interface I2cCommand {
  bytes: Uint8Array;
  /** The chip acknowledges nothing for this long afterwards. */
  busyMs: number;
}

/** One chip, as its driver talks to it. The bus is free for others during each wait. */
export class I2cDevice {
  constructor(
    private readonly bus: I2cBus,
    private readonly address: number,
    private readonly session: DriverSession,
  ) {}

  async send(command: I2cCommand): Promise<void> {
    await this.bus.write(this.address, command.bytes);
    await this.waitFor(command);
  }

  /** Sends a command that the chip may refuse. Resolves with the reason if it did. */
  async offer(command: I2cCommand): Promise<string | undefined> {
    const refusal = await this.bus.write(this.address, command.bytes).then(() => undefined, messageOf);
    await this.waitFor(command);
    return refusal;
  }

  async ask(command: I2cCommand, replyBytes: number): Promise<Uint8Array> {
    await this.send(command);
    return this.bus.read(this.address, replyBytes);
  }

  private waitFor({ busyMs }: I2cCommand): Promise<void> {
    return this.session.sleep(busyMs + TIMER_SLACK_MS);
  }
}

/** Returns a site-file entry for each place where `identify` does not throw. A fixed address is left out of it. */
export async function findOnI2c(
  context: DetectContext,
  driver: string,
  addresses: readonly number[],
  identify: (device: I2cDevice) => Promise<unknown>,
): Promise<object[]> {
  const found = [];
  for (const bus of context.i2cBuses) {
    for (const address of addresses) {
      const [{ status }] = await Promise.allSettled([
        runOnce(context.clock, (session) =>
          identify(new I2cDevice(context.ports.i2c(bus), address, session)),
        ),
      ]);
      if (status === 'fulfilled')
        found.push(addresses.length > 1 ? { driver, bus, address } : { driver, bus });
    }
  }
  return found;
}
