import * as cbor from 'cborg';

export { encode } from 'cborg';

/** These two bound the time that one message can take from control. */
export const MAX_MESSAGE_BYTES = 2 * 1024 * 1024;
const MAX_VALUES = 250_000;
/** Without a limit, a value could fit the stack of the gateway that reads it, but not of one that passes it on. */
const MAX_NESTING = 100;
const VALUES_PER_ITEM: Record<string, number> = { array: 1, map: 2 };
/** V8 spends roughly this much on a value, beside its content. */
const OVERHEAD_BYTES: Record<string, number> = { bytes: 200, map: 64, array: 48 };
const MIN_OVERHEAD_BYTES = 16;
const OPTIONS = { allowUndefined: true, allowBigInt: true, allowIndefinite: false };

/** One byte can stand for a whole object, so size alone is no bound. */
class CountingTokenizer extends cbor.Tokenizer {
  private count = 0;
  /** Holds how many values each open list or object has yet to begin. */
  private readonly due: number[] = [];

  constructor({ buffer, byteOffset, length }: Uint8Array) {
    // A plain array is passed, or byte strings would come out as Buffers.
    super(new Uint8Array(buffer, byteOffset, length), OPTIONS);
  }

  override next(): cbor.Token {
    this.count += 1;
    if (this.count > MAX_VALUES) throw new Error(`A message may hold ${MAX_VALUES} values at most.`);
    const token = super.next();
    this.nest(token);
    return token;
  }

  private nest({ type, value }: cbor.Token): void {
    const { due } = this;
    const outer = due.pop();
    if (outer !== undefined) due.push(outer - 1);
    const valuesPerItem = VALUES_PER_ITEM[type.name];
    if (valuesPerItem && due.push(valuesPerItem * value) > MAX_NESTING)
      throw new Error(`A message may be nested ${MAX_NESTING} deep at most.`);
    while (due.at(-1) === 0) due.pop();
  }
}

export function decode(bytes: Uint8Array): unknown {
  return cbor.decode(bytes, { ...OPTIONS, tokenizer: new CountingTokenizer(bytes) });
}

/** Estimates the memory that `decode` would take, without taking it. */
export function unpackedSizeOf(bytes: Uint8Array): number {
  const tokens = new CountingTokenizer(bytes);
  let size = bytes.length;
  while (!tokens.done()) size += OVERHEAD_BYTES[tokens.next().type.name] ?? MIN_OVERHEAD_BYTES;
  return size;
}

export function withinSize(bytes: Uint8Array): Uint8Array {
  if (bytes.length <= MAX_MESSAGE_BYTES) return bytes;
  throw new Error(`A message may have ${MAX_MESSAGE_BYTES / 1024 / 1024} MB at most.`);
}
