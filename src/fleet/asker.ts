import { randomUUID } from 'node:crypto';
import type { Clock, Timer } from '../time/clock.ts';
import type { Ask, Collected, Letter } from './letters.ts';
import type { Post } from './post.ts';

export const OUT_OF_TIME = 'The round ran out of time.';
const SILENT = 'It did not answer. It is down or slow, or has not joined the fleet.';

/** Why a node gave no answer: it refused, fell silent, was late or made no sense. */
export type Absence = { absence: string };

/** Puts questions to other nodes, and takes one reply at most to each. */
export class Asker {
  private readonly waiting = new Map<string, (letter: Letter) => void>();

  constructor(
    private readonly post: Post,
    private readonly clock: Clock,
    private readonly mostWaiting = Number.POSITIVE_INFINITY,
  ) {}

  /** Rejects only if the fault is on this side, when no stand-in would help, or once `ended` fires. */
  ask(
    { terms, branch, message }: Pick<Ask, 'terms' | 'branch' | 'message'>,
    leftMs: number,
    ended: AbortSignal,
  ): Promise<Collected | Absence> {
    const { clock, waiting } = this;
    const to = branch.members[0].name;
    const id = randomUUID();
    const key = `${to}/${id}`;
    const withinMs = Math.max(0, leftMs - terms.marginMs);
    const ask: Ask = { kind: 'ask', id, terms, branch, message, withinMs };
    let giveUp = (): void => {};
    let deadline: Timer | undefined;
    let silence: Timer | undefined;
    return new Promise<Collected | Absence>((resolve, reject) => {
      giveUp = () => reject(ended.reason);
      ended.throwIfAborted();
      ended.addEventListener('abort', giveUp);
      if (waiting.size >= this.mostWaiting) throw new Error('It has too many gateways to reach at once.');
      const bePatient = (): void => {
        silence?.cancel();
        if (!waiting.has(key)) return;
        silence = clock.after(terms.patienceMs, () => {
          // If it was this process that stalled, the child's word is still waiting to be read.
          silence = clock.after(terms.patienceMs / 20, () => resolve({ absence: SILENT }));
        });
      };
      waiting.set(key, (letter) => {
        if (letter.kind === 'answer') resolve(letter.collected);
        else if (letter.kind === 'refusal') resolve({ absence: letter.reason });
        else bePatient();
      });
      deadline = clock.after(leftMs, () => resolve({ absence: OUT_OF_TIME }));
      this.post.send(to, ask).then(bePatient, reject);
    }).finally(() => {
      waiting.delete(key);
      this.post.withdraw(ask);
      ended.removeEventListener('abort', giveUp);
      deadline?.cancel();
      silence?.cancel();
    });
  }

  hear(from: string, letter: Letter): void {
    this.waiting.get(`${from}/${letter.id}`)?.(letter);
  }
}
