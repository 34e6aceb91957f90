import { randomUUID } from 'node:crypto';
import type { Clock, Timer } from '../time/clock.ts';
import type { AskEnvelope, Collected, Envelope } from './envelope.ts';
import type { FleetTransport } from './transport.ts';

export const OUT_OF_TIME = 'The round ran out of time.';
const SILENT = 'It did not answer. It is down or slow, or has not joined the fleet.';

/** Describes why a node gave no answer: it refused, fell silent, was late or made no sense. */
export type Absence = { absence: string };

/** Puts questions to other nodes, and takes one reply at most to each. */
export class Requester {
  private readonly waiting = new Map<string, (envelope: Envelope) => void>();

  constructor(
    private readonly transport: FleetTransport,
    private readonly clock: Clock,
    private readonly maxWaiting = Number.POSITIVE_INFINITY,
  ) {}

  /** Rejects only if the fault is on this side, when no stand-in would help, or once `ended` fires. */
  ask(
    { terms, branch, message }: Pick<AskEnvelope, 'terms' | 'branch' | 'message'>,
    leftMs: number,
    ended: AbortSignal,
  ): Promise<Collected | Absence> {
    const { clock, waiting } = this;
    const to = branch.members[0].name;
    const id = randomUUID();
    const key = `${to}/${id}`;
    const withinMs = Math.max(0, leftMs - terms.marginMs);
    const ask: AskEnvelope = { kind: 'ask', id, terms, branch, message, withinMs };
    let giveUp = (): void => {};
    let deadline: Timer | undefined;
    let silence: Timer | undefined;
    return new Promise<Collected | Absence>((resolve, reject) => {
      giveUp = () => reject(ended.reason);
      ended.throwIfAborted();
      ended.addEventListener('abort', giveUp);
      if (waiting.size >= this.maxWaiting) throw new Error('It has too many gateways to reach at once.');
      const restartSilenceTimer = (): void => {
        silence?.cancel();
        if (!waiting.has(key)) return;
        silence = clock.after(terms.patienceMs, () => {
          // If it was this process that stalled, the child's word is still waiting to be read.
          silence = clock.after(terms.patienceMs / 20, () => resolve({ absence: SILENT }));
        });
      };
      waiting.set(key, (envelope) => {
        if (envelope.kind === 'answer') resolve(envelope.collected);
        else if (envelope.kind === 'refusal') resolve({ absence: envelope.reason });
        else restartSilenceTimer();
      });
      deadline = clock.after(leftMs, () => resolve({ absence: OUT_OF_TIME }));
      this.transport.send(to, ask).then(restartSilenceTimer, reject);
    }).finally(() => {
      waiting.delete(key);
      this.transport.withdraw(ask);
      ended.removeEventListener('abort', giveUp);
      deadline?.cancel();
      silence?.cancel();
    });
  }

  receive(from: string, envelope: Envelope): void {
    this.waiting.get(`${from}/${envelope.id}`)?.(envelope);
  }
}
