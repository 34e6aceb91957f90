import { EmulatedSerialPort } from '../emulated-serial-port.ts';
import {
  COIL_ON,
  EXCEPTION_BIT,
  hasGoodCrc,
  ILLEGAL_FUNCTION,
  READ_FUNCTIONS,
  type RegisterTable,
  WRITE_FUNCTIONS,
  withCrc,
} from './framing.ts';

const REQUEST_BYTES = 8;
const ILLEGAL_ADDRESS = 2;

/** A device on an emulated line. An address that it lacks reads as `undefined`, and refuses a write with `false`. */
export interface EmulatedUnit {
  answersTo(unit: number): boolean;
  read(table: RegisterTable, address: number): number | undefined;
  write(table: RegisterTable, address: number, value: number): boolean;
}

/** Emulates a serial line with Modbus RTU devices on it. */
export class ModbusLineEmulator extends EmulatedSerialPort {
  constructor(units: EmulatedUnit[]) {
    super((request) => respondTo(request, units));
  }
}

export function respondTo(bytes: Uint8Array, units: EmulatedUnit[]): Uint8Array {
  const request = Buffer.from(bytes);
  const isIntact = request.length === REQUEST_BYTES && hasGoodCrc(request);
  const unit = isIntact && units.find((each) => each.answersTo(request.readUInt8(0)));
  return unit ? withCrc(Uint8Array.of(request.readUInt8(0), ...execute(request, unit))) : new Uint8Array();
}

function execute(request: Buffer, unit: EmulatedUnit): number[] {
  const [code, address, argument] = [request.readUInt8(1), request.readUInt16BE(2), request.readUInt16BE(4)];
  const tableIn = (functions: object): RegisterTable | undefined =>
    Object.entries(functions).find(([, each]) => each === code)?.[0] as RegisterTable | undefined;
  const refusal = (reason: number): number[] => [code | EXCEPTION_BIT, reason];

  const written = tableIn(WRITE_FUNCTIONS);
  if (written) {
    const value = written === 'coil' ? Number(argument === COIL_ON) : argument;
    return unit.write(written, address, value) ? [...request.subarray(1, 6)] : refusal(ILLEGAL_ADDRESS);
  }
  const table = tableIn(READ_FUNCTIONS);
  if (!table) return refusal(ILLEGAL_FUNCTION);
  const values = Array.from({ length: argument }, (_, index) => unit.read(table, address + index));
  if (!values.every((value) => value !== undefined)) return refusal(ILLEGAL_ADDRESS);
  const data =
    table === 'coil' || table === 'discrete' ? packBits(values) : values.flatMap((word) => [word >> 8, word]);
  return [code, data.length, ...data];
}

function packBits(bits: number[]): number[] {
  return Array.from({ length: Math.ceil(bits.length / 8) }, (_, index) =>
    bits.slice(8 * index, 8 * index + 8).reduce((byte, bit, place) => byte | (bit << place), 0),
  );
}
