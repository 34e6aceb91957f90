import { unpackedSizeOf } from './codec.ts';
import type { AskEnvelope, Collected } from './envelope.ts';

/** This lets the root of 10,000 gateways merge a full list from each of 64 children. */
const MAX_HELD_BYTES = 64 * 1024 * 1024;
/** One gateway's entry in an envelope counts as this much. */
const ENTRY_BYTES = 256;

/** Describes what one ask, with the answers to it, holds of a gateway's memory. */
export interface Share {
  /** Throws if there is no room for it. */
  holdAnswer(missing: Collected['missing'], valueBytes: number): void;
  release(): void;
}

/** Sets one bound for all that a gateway holds of others' messages, since limits on each would multiply. */
export class MemoryBudget {
  private heldBytes = 0;

  /** Throws if there is no room for it. */
  shareFor({ message, terms, branch }: AskEnvelope): Share {
    let ownBytes = 0;
    const hold = (bytes: number): void => {
      if (this.heldBytes + bytes > MAX_HELD_BYTES) throw new Error('It has too much to hold at once.');
      this.heldBytes += bytes;
      ownBytes += bytes;
    };
    hold(unpackedSizeOf(message) + terms.order.length + branch.members.length * ENTRY_BYTES);
    return {
      holdAnswer: (missing, valueBytes) =>
        hold(missing.reduce((sum, { reason }) => sum + ENTRY_BYTES + reason.length, valueBytes)),
      release: () => {
        this.heldBytes -= ownBytes;
      },
    };
  }
}
