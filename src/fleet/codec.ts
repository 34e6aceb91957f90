import * as cbor from 'cborg';

/** These two bound the time that one message can take from control. */
export const MOST_MESSAGE_BYTES = 2 * 1024 * 1024;
const MOST_VALUES = 250_000;

/** One byte can stand for a whole object, so size alone is no bound. */
class CountingTokenizer extends cbor.Tokenizer {
  private count = 0;

  override next(): cbor.Token {
    this.count += 1;
    if (this.count > MOST_VALUES) throw new Error(`A message may hold ${MOST_VALUES} values at most.`);
    return super.next();
  }
}

export function encode(value: unknown): Uint8Array {
  return cbor.encode(value);
}

export function decode(bytes: Uint8Array): unknown {
  const options = { allowUndefined: true, allowBigInt: true };
  const plain = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  return cbor.decode(plain, { ...options, tokenizer: new CountingTokenizer(plain, options) });
}

export function withinSize(bytes: Uint8Array): Uint8Array {
  if (bytes.length <= MOST_MESSAGE_BYTES) return bytes;
  throw new Error(`A message may have ${MOST_MESSAGE_BYTES / 1024 / 1024} MB at most.`);
}
