import type { LinkMeter, Mark } from './link-meter.ts';
import type { Message } from './message.ts';

const MIN_BURST_BYTES = 1024;
const MAX_BURST_BYTES = 1024 * 1024;

interface PacerParts {
  meter: LinkMeter;
  write(message: Message): void;
  ping(): void;
}

/**
 * Paces retained states, which the broker does not acknowledge, so that a large site's do not fill a slow link
 * ahead of a command. A ping follows each burst. Until it is answered, only each topic's latest state is kept.
 */
export class StatePacer {
  private readonly waiting = new Map<string, Message>();
  private burstBytes = MIN_BURST_BYTES;
  private sentBytes = 0;
  private burst: Mark | undefined;
  private ping: Mark | undefined;

  constructor(private readonly parts: PacerParts) {}

  publish(message: Message): void {
    if (this.ping) this.waiting.set(message.topic, message);
    else this.write(message);
  }

  /** Call it when something newer is published on the topic by another way. */
  forget(topic: string): void {
    this.waiting.delete(topic);
  }

  /** Writes all that waits, ahead of the connection's end. */
  flush(): void {
    for (const message of this.waiting.values()) this.parts.write(message);
    this.waiting.clear();
  }

  receivePong(): void {
    const { ping, burst } = this;
    const { meter } = this.parts;
    if (!ping || !burst) return;
    if (meter.wasQueued(ping)) this.burstBytes = Math.max(MIN_BURST_BYTES, this.burstBytes / 2);
    // States that trickled out over a long time have shown nothing about the link.
    else if (!meter.wasQueued(burst)) this.burstBytes = Math.min(MAX_BURST_BYTES, this.burstBytes * 2);
    this.ping = undefined;
    this.burst = undefined;
    this.sentBytes = 0;
    for (const message of this.waiting.values()) {
      this.waiting.delete(message.topic);
      this.write(message);
      if (this.ping) return;
    }
  }

  private write(message: Message): void {
    const { meter, write, ping } = this.parts;
    this.burst ??= meter.mark();
    write(message);
    this.sentBytes += message.topic.length + message.payload.length;
    if (this.sentBytes < this.burstBytes) return;
    this.ping = meter.mark();
    ping();
  }
}
