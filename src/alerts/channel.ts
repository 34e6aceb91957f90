import { InputError, messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import type { ChannelOptions } from '../config/alert-options.ts';
import { type Alarm, alarm } from '../language/codes.ts';
import { ALERT_TROUBLES, type AlertTrouble } from '../language/english-alarms.ts';
import { spoken } from '../language/spoken.ts';
import type { DeletableCell } from '../store/store.ts';
import { type Clock, MINUTE_MS } from '../time/clock.ts';
import type { Message } from './message.ts';
import { attempt, type Failure, type Transport } from './transport.ts';

const ALARM_AFTER_MS = 15 * MINUTE_MS;

export interface Outage {
  sinceMs: number;
  /** It is set once the outage has lasted long enough for an alarm. */
  trouble?: AlertTrouble | undefined;
}

/** Reads a channel's secrets and loads its library. It connects to nothing. */
export async function openTransport(
  name: string,
  options: ChannelOptions,
  folder: string,
): Promise<Transport> {
  try {
    return options.driver === 'email'
      ? await (await import('./email.ts')).emailTransport(options, folder)
      : await (await import('./http.ts')).httpTransport(options, folder);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`alerts.${name}: ${messageOf(error)}`) : error;
  }
}

function failureText({ trouble, detail }: Failure): string {
  const [cause, advice] = ALERT_TROUBLES[trouble];
  return `${cause} (${detail}). ${advice}`;
}

/** A translation has no sentence for the cause alone, so it gives the channel's alarm. */
export function testFailureText(channel: string, failure: Failure): string {
  const alarmText = spoken.translation?.alarms['alerts-failing'](channel, failure.trouble);
  return alarmText ? `${alarmText} (${failure.detail})` : failureText(failure);
}

/** Sends messages to one server, and keeps track of whether that works. */
export class Channel {
  private readonly exchanges = new Set<AbortController>();

  constructor(
    readonly name: string,
    private readonly transport: Transport,
    private readonly parts: { outage: DeletableCell<Outage>; clock: Clock; log: Log; onChange(): void },
  ) {}

  get warning(): Alarm | undefined {
    const trouble = this.parts.outage.get()?.trouble;
    return trouble && alarm('alerts-failing', this.name, trouble);
  }

  async send(message: Message): Promise<Failure | undefined> {
    const abort = new AbortController();
    this.exchanges.add(abort);
    const failure = await attempt(this.parts.clock, (signal) => this.transport.send(message, signal), abort);
    if (this.exchanges.delete(abort)) this.note(failure);
    return failure;
  }

  /** Gives up what is on its way, without blaming the server. */
  interrupt(): void {
    for (const abort of this.exchanges) abort.abort();
    this.exchanges.clear();
  }

  private note(failure: Failure | undefined): void {
    const { outage, clock, log, onChange } = this.parts;
    const before = outage.get();
    if (!failure) {
      if (!before) return;
      log.info(`Alert channel ${this.name} works again.`);
      outage.delete();
    } else {
      if (!before) log.warn(`Alert channel ${this.name} fails. ${failureText(failure)}`);
      const sinceMs = Math.min(before?.sinceMs ?? Number.POSITIVE_INFINITY, clock.wallMs());
      // A message that some recipients took is not sent again, so that fault must be told at once.
      const isLasting = failure.trouble === 'recipient' || clock.wallMs() - sinceMs >= ALARM_AFTER_MS;
      const trouble = isLasting ? failure.trouble : before?.trouble;
      if (before?.sinceMs !== sinceMs || before.trouble !== trouble) outage.set({ sinceMs, trouble });
    }
    onChange();
  }
}
