import crc16modbus from 'crc/calculators/crc16modbus';

export const READ_FUNCTIONS = { coil: 1, discrete: 2, holding: 3, input: 4 };
export const WRITE_FUNCTIONS = { coil: 5, holding: 6 };
/** These can write many values. Some devices know no others, so they are used here to write one. */
export const MULTIPLE_WRITE_FUNCTIONS = { coil: 15, holding: 16 };
export const ILLEGAL_FUNCTION = 1;
export const EXCEPTION_BIT = 0x80;
export const COIL_ON = 0xff00;

const TCP_HEADER_BYTES = 7;

export type RegisterTable = keyof typeof READ_FUNCTIONS;
export type WritableTable = keyof typeof WRITE_FUNCTIONS;

/** Describes a read of `argument` values, or a write of that one value: both have this shape. */
export interface Request {
  unit: number;
  functionCode: number;
  address: number;
  argument: number;
}

/** One request as it goes on the wire, and the way to pick its reply out of what comes back. */
interface ModbusExchange {
  frame: Uint8Array;
  /** The reply from its function code on, once all of it has come. */
  findReply(input: Buffer): Buffer | undefined;
}

export function withCrc(bytes: Uint8Array): Buffer {
  const crc = crc16modbus(bytes);
  return Buffer.from([...bytes, crc & 0xff, crc >> 8]);
}

export function hasGoodCrc(frame: Uint8Array): boolean {
  return crc16modbus(frame) === 0;
}

export function rtuExchange(request: Request): ModbusExchange {
  const frame = withCrc(bodyOf(request));
  return {
    frame,
    // The search steps over stray bytes.
    findReply(input) {
      for (let at = input.indexOf(request.unit); at >= 0; at = input.indexOf(request.unit, at + 1)) {
        const reply = replyAt(input, at + 1, request);
        const end = at + 1 + (reply?.length ?? 0) + 2;
        if (reply && end <= input.length && hasGoodCrc(input.subarray(at, end))) return reply;
      }
      return undefined;
    },
  };
}

export function tcpExchange(request: Request, transaction: number): ModbusExchange {
  const body = bodyOf(request);
  const start = Buffer.from([transaction >> 8, transaction, 0, 0]);
  return {
    frame: Buffer.from([...start, 0, body.length, ...body]),
    findReply(input) {
      const at = input.indexOf(start);
      return at < 0 ? undefined : replyAt(input, at + TCP_HEADER_BYTES, request);
    },
  };
}

/** Returns the values in the reply to a read: 16-bit words, or bits as 0 and 1. */
export function valuesIn(reply: Buffer, request: Request): number[] {
  return Array.from({ length: request.argument }, (_, index) =>
    readsBits(request)
      ? (reply.readUInt8(2 + (index >> 3)) >> (index & 7)) & 1
      : reply.readUInt16BE(2 + 2 * index),
  );
}

/** The reply to a single write is the request again, byte for byte, just as an adapter's echo is. */
export function isSingleWrite({ functionCode }: Request): boolean {
  return Object.values(WRITE_FUNCTIONS).includes(functionCode);
}

function bodyOf({ unit, functionCode, address, argument }: Request): Buffer {
  const start = [unit, functionCode, address >> 8, address];
  const word = [argument >> 8, argument];
  // A multiple write gives the number of values and of bytes first.
  if (functionCode === MULTIPLE_WRITE_FUNCTIONS.coil)
    return Buffer.from([...start, 0, 1, 1, Math.sign(argument)]);
  if (functionCode === MULTIPLE_WRITE_FUNCTIONS.holding) return Buffer.from([...start, 0, 1, 2, ...word]);
  return Buffer.from([...start, ...word]);
}

function replyAt(input: Buffer, at: number, request: Request): Buffer | undefined {
  const whole = (length: number): Buffer | undefined =>
    at + length <= input.length ? input.subarray(at, at + length) : undefined;
  if (input[at] === (request.functionCode | EXCEPTION_BIT)) return whole(2);
  if (input[at] !== request.functionCode) return undefined;
  if (isWrite(request)) {
    const reply = whole(5);
    return reply?.readUInt16BE(1) === request.address ? reply : undefined;
  }
  const dataBytes = readsBits(request) ? Math.ceil(request.argument / 8) : 2 * request.argument;
  return input[at + 1] === dataBytes ? whole(2 + dataBytes) : undefined;
}

function isWrite({ functionCode }: Request): boolean {
  return functionCode >= WRITE_FUNCTIONS.coil;
}

function readsBits({ functionCode }: Request): boolean {
  return functionCode <= READ_FUNCTIONS.discrete;
}
