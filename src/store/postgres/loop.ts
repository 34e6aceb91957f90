import { messageOf } from '../../common/errors.ts';
import type { Log } from '../../common/log.ts';
import { backoffMs } from '../../time/backoff.ts';
import type { Clock, Timer } from '../../time/clock.ts';
import { RETRY_BACKOFF } from '../retries.ts';

/** Counts failures in a row, and logs only the start of an outage, a change of its cause, and its end. */
export class Outage {
  private failures = 0;
  private cause: string | undefined;

  constructor(
    private readonly name: string,
    private readonly log: Log,
  ) {}

  get isOn(): boolean {
    return this.failures > 0;
  }

  /** Returns how long to wait before the next try. */
  note(error: unknown): number {
    const cause = messageOf(error);
    if (cause !== this.cause) this.log.warn(`${this.name} is held up, and will be tried again. ${cause}`);
    this.cause = cause;
    return backoffMs(++this.failures, RETRY_BACKOFF);
  }

  end(): void {
    if (this.isOn) this.log.info(`${this.name} works again.`);
    this.failures = 0;
    this.cause = undefined;
  }
}

/** Does a round of work at once, and again when woken or when the wait that it returns is over. Rounds never overlap. */
export class Loop {
  private readonly outage: Outage;
  private timer: Timer | undefined;
  private running: Promise<void> | undefined;
  private isWoken = false;
  private isClosed = false;

  constructor(
    name: string,
    private readonly parts: { clock: Clock; log: Log },
    private readonly round: () => Promise<number>,
  ) {
    this.outage = new Outage(name, parts.log);
    this.wake();
  }

  /** It does not cut short the pause after a failure. */
  wake(): void {
    this.isWoken = true;
    if (!this.outage.isOn) this.start();
  }

  /** Resolves once any round that is under way has ended. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.timer?.cancel();
    await this.running;
  }

  private start(): void {
    this.timer?.cancel();
    this.running ??= Promise.resolve().then(() => this.run());
  }

  private async run(): Promise<void> {
    let waitMs = 0;
    try {
      while (!this.isClosed && (this.isWoken || waitMs <= 0)) {
        this.isWoken = false;
        waitMs = await this.round();
        this.outage.end();
      }
    } catch (error) {
      if (!this.isClosed) waitMs = this.outage.note(error);
    }
    this.running = undefined;
    if (!this.isClosed && Number.isFinite(waitMs))
      this.timer = this.parts.clock.after(waitMs, () => this.start());
  }
}
