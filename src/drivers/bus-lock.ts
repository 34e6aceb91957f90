import type { Clock } from '../time/clock.ts';

const MAX_WAITING = 64;

/**
 * A hung call cannot be cancelled, and holds one of Node's four file threads: four would stall all file
 * access. So each bus may hold one, and all of them together one more, to go on past a hung device.
 */
export interface SpareThread {
  isTaken: boolean;
}

interface BusLockOptions {
  /** Names the bus for an installer, such as "I2C bus 1". */
  busName: string;
  callTimeoutMs: number;
  clock: Clock;
  spare: SpareThread;
}

interface Turn {
  device: string;
  run(): Promise<void>;
  refuse(error: Error): void;
}

/** Lets one call at a time onto a bus, and goes on without a device whose call has hung. */
export class BusLock {
  private readonly waiting: Turn[] = [];
  private readonly hungDevices = new Set<string>();
  private state: 'free' | 'busy' | 'stuck' = 'free';

  constructor(private readonly options: BusLockOptions) {}

  take<Result>(device: string, call: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, refuse) => {
      if (this.waiting.length >= MAX_WAITING) {
        throw new Error(`${this.options.busName} has too many transfers waiting.`);
      }
      this.waiting.push({ device, run: () => call().then(resolve, refuse), refuse });
      this.proceed();
    });
  }

  private proceed(): void {
    const { busName } = this.options;
    while (this.state !== 'busy') {
      const turn = this.waiting.shift();
      if (!turn) return;
      if (this.state === 'stuck') {
        turn.refuse(new Error(`${busName} is stuck. Check for a short, or a chip holding a line low.`));
      } else if (this.hungDevices.has(turn.device)) turn.refuse(this.hung(turn.device));
      else void this.start(turn);
    }
  }

  private async start({ device, run, refuse }: Turn): Promise<void> {
    const { clock, callTimeoutMs, spare } = this.options;
    this.state = 'busy';
    const timeout = clock.after(callTimeoutMs, () => {
      refuse(this.hung(device));
      this.state = spare.isTaken ? 'stuck' : 'free';
      if (!spare.isTaken) this.hungDevices.add(device);
      spare.isTaken = true;
      this.proceed();
    });
    await run();
    timeout.cancel();
    if (this.hungDevices.delete(device)) spare.isTaken = false;
    else this.state = 'free';
    this.proceed();
  }

  private hung(device: string): Error {
    return new Error(`A transfer to ${device} on ${this.options.busName} has hung. Check the wiring.`);
  }
}
