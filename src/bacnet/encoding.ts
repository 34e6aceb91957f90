import {
  ApplicationTag,
  type BACNetObjectID,
  type EncodeBuffer,
  type ErrorClass,
  type ErrorCode,
  RejectReason,
} from '@bacnet-js/client';
import * as asn1 from '@bacnet-js/client/dist/lib/asn1.js';

export const MAX_APDU_BYTES = 1476;
/** A notification with a text of this length still fits the 480 bytes that pass a router to MS/TP. */
const MAX_TEXT_BYTES = 400;
const CONTEXT_BIT = 0x08;
const OPENING = 0x0e;
const CLOSING = 0x0f;

/** A request that is well formed cannot be granted. It is no `Error`, since a stack costs more than the reply. */
export class Refusal {
  constructor(
    readonly errorClass: ErrorClass,
    readonly code: ErrorCode,
  ) {}
}

/** A request cannot be read. */
export class Malformed {
  constructor(readonly reason: RejectReason) {}
}

/** Appends a value to a message. */
export type Encoder = (out: EncodeBuffer) => void;

function applicationValue<Value>(type: ApplicationTag): (value: Value) => Encoder {
  return (value) => (out) => asn1.bacappEncodeApplicationData(out, { type, value } as never);
}

export const nullValue = applicationValue<null>(ApplicationTag.NULL)(null);
export const boolean = applicationValue<boolean>(ApplicationTag.BOOLEAN);
export const unsigned = applicationValue<number>(ApplicationTag.UNSIGNED_INTEGER);
export const real = applicationValue<number>(ApplicationTag.REAL);
export const enumerated = applicationValue<number>(ApplicationTag.ENUMERATED);
export const objectId = applicationValue<BACNetObjectID>(ApplicationTag.OBJECTIDENTIFIER);

/** A long text is cut between characters. */
export function characters(text: string): Encoder {
  return (out) => {
    const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_TEXT_BYTES));
    asn1.encodeApplicationCharacterString(out, text.slice(0, read));
  };
}

export function octets(bytes: number[]): Encoder {
  return (out) => asn1.encodeApplicationOctetString(out, bytes, 0, bytes.length);
}

export function bits(length: number, setBits: readonly number[]): Encoder {
  return (out) => {
    const value = new Array<number>(Math.ceil(length / 8)).fill(0);
    for (const bit of setBits) value[bit >> 3] = (value[bit >> 3] ?? 0) | (1 << (bit & 7));
    asn1.encodeApplicationBitstring(out, { bitsUsed: length, value });
  };
}

/** With no value, the field is left out. */
export function contextUnsigned(tag: number, value: number | undefined): Encoder {
  return (out) => value === undefined || asn1.encodeContextUnsigned(out, tag, value);
}

export function contextObjectId(tag: number, { type, instance }: BACNetObjectID): Encoder {
  return (out) => asn1.encodeContextObjectId(out, tag, type, instance);
}

/** It stops at the longest APDU, so that a list of any length costs no more than one that fits. */
export function sequence(parts: Iterable<Encoder>): Encoder {
  return (out) => {
    for (const part of parts) {
      if (out.offset > MAX_APDU_BYTES) return;
      part(out);
    }
  };
}

export function constructed(tag: number, ...parts: Encoder[]): Encoder {
  return sequence([
    (out) => asn1.encodeOpeningTag(out, tag),
    ...parts,
    (out) => asn1.encodeClosingTag(out, tag),
  ]);
}

const scratch = Buffer.alloc(2 * MAX_APDU_BYTES);

/** A result of over `MAX_APDU_BYTES` is incomplete. */
export function apduOf(header: number[], ...parts: Encoder[]): Buffer {
  scratch.set(header);
  const out = { buffer: scratch, offset: header.length };
  sequence(parts)(out);
  return Buffer.from(scratch.subarray(0, out.offset));
}

/** Reads a request's fields in order. The library's own decoders read past the end of a request that is cut short. */
export class FieldReader {
  private offset = 0;

  constructor(private readonly bytes: Buffer) {}

  get isAtEnd(): boolean {
    return this.offset >= this.bytes.length;
  }

  /** Whether the next field is a primitive one with this context tag. */
  has(tag: number): boolean {
    const first = this.bytes[this.offset] ?? 0;
    return first >> 4 === tag && (first & CONTEXT_BIT) !== 0 && (first & OPENING) !== OPENING;
  }

  content(tag: number): Buffer {
    if (!this.has(tag)) throw this.unexpected();
    return this.next().content;
  }

  /** It also reads an enumeration or a boolean, which a context tag encodes alike. */
  unsigned(tag: number): number {
    const content = this.content(tag);
    if (content.length < 1 || content.length > 4) throw new Malformed(RejectReason.PARAMETER_OUT_OF_RANGE);
    return content.readUIntBE(0, content.length);
  }

  optionalUnsigned(tag: number): number | undefined {
    return this.has(tag) ? this.unsigned(tag) : undefined;
  }

  objectId(tag: number): BACNetObjectID {
    const content = this.content(tag);
    if (content.length !== 4) throw new Malformed(RejectReason.INVALID_TAG);
    const { objectType: type, instance } = asn1.decodeObjectId(content, 0);
    return { type, instance };
  }

  open(tag: number): void {
    if (this.bytes[this.offset] !== ((tag << 4) | OPENING)) throw this.unexpected();
    this.offset += 1;
  }

  /** Passes the closing tag if it comes next. */
  closes(tag: number): boolean {
    const isClosing = this.bytes[this.offset] === ((tag << 4) | CLOSING);
    if (isClosing) this.offset += 1;
    return isClosing;
  }

  /** Reads any one tag. `type` is absent for a context tag. */
  next(): TaggedValue {
    const first = this.bytes[this.offset];
    if (first === undefined) throw this.unexpected();
    const { len, tagNumber, value = 0 } = this.header();
    const type = first & CONTEXT_BIT ? undefined : tagNumber;
    const start = this.offset + len;
    // A boolean's value stands in the place of its length.
    this.offset = start + (type === ApplicationTag.BOOLEAN ? 0 : value);
    if (!(this.offset <= this.bytes.length)) throw new Malformed(RejectReason.INVALID_TAG);
    return { type, content: this.bytes.subarray(start, this.offset) };
  }

  end(): void {
    if (!this.isAtEnd) throw new Malformed(RejectReason.TOO_MANY_ARGUMENTS);
  }

  private header(): ReturnType<typeof asn1.decodeTagNumberAndValue> {
    try {
      return asn1.decodeTagNumberAndValue(this.bytes, this.offset);
    } catch {
      throw new Malformed(RejectReason.INVALID_TAG);
    }
  }

  private unexpected(): Malformed {
    return new Malformed(this.isAtEnd ? RejectReason.MISSING_REQUIRED_PARAMETER : RejectReason.INVALID_TAG);
  }
}

export interface TaggedValue {
  type: ApplicationTag | undefined;
  content: Buffer;
}
