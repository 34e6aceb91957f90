import {
  COIL_ON,
  EXCEPTION_BIT,
  ILLEGAL_FUNCTION,
  MULTIPLE_WRITE_FUNCTIONS,
  READ_FUNCTIONS,
  type RegisterTable,
  type Request,
  valuesIn,
  WRITE_FUNCTIONS,
  type WritableTable,
} from './framing.ts';
import { type LineContext, ModbusLine } from './line.ts';
import { lineName, tcpAddressOf, type UnitOptions } from './line-options.ts';

const REFUSALS: Record<number, string> = {
  1: 'it has no such table',
  2: 'it has no such address. Addresses count from 0',
  3: 'it does not take that value',
};
const OTHER_EXCEPTIONS: Record<number, string> = {
  4: 'it has failed',
  6: 'it is busy',
  10: 'its gateway has no path to it',
  11: 'it does not answer its gateway',
};

/** All that reaches a machine's ports shares that machine's lines. */
const linesByPorts = new WeakMap<object, Map<string, ModbusLine>>();

/** The device is there, and will never do what was asked. */
export class ModbusException extends Error {
  constructor(
    message: string,
    readonly exceptionCode: number,
  ) {
    super(message);
  }
}

/** One user's way to one Modbus device. */
export class Unit {
  private readonly line: ModbusLine;
  private readonly needsMultipleWrites = new Set<WritableTable>();
  private isOpen = true;

  constructor(
    private readonly options: UnitOptions & { writeMultiple?: boolean },
    context: LineContext,
  ) {
    const lines = linesByPorts.get(context.ports) ?? new Map<string, ModbusLine>();
    const key = tcpAddressOf(options.line) ? lineName(options) : options.line;
    this.line = lines.get(key) ?? new ModbusLine({ clock: context.clock, ports: context.ports });
    linesByPorts.set(context.ports, lines.set(key, this.line));
    this.line.join(options);
  }

  async read(table: RegisterTable, address: number, count: number): Promise<number[]> {
    const request = {
      unit: this.options.unit,
      functionCode: READ_FUNCTIONS[table],
      address,
      argument: count,
    };
    return valuesIn(await this.ask(request, `read ${table} ${address}`), request);
  }

  /** A device that says it lacks function 5 or 6 is written with 15 or 16, from then on if that works. */
  async write(table: WritableTable, address: number, value: number, signal?: AbortSignal): Promise<void> {
    const argument = table === 'coil' && value !== 0 ? COIL_ON : value;
    const writeWith = (functionCode: number): Promise<Buffer> =>
      this.ask(
        { unit: this.options.unit, functionCode, address, argument },
        `write ${table} ${address}`,
        signal,
      );
    if (!this.options.writeMultiple && !this.needsMultipleWrites.has(table)) {
      try {
        await writeWith(WRITE_FUNCTIONS[table]);
        return;
      } catch (error) {
        if (!(error instanceof ModbusException && error.exceptionCode === ILLEGAL_FUNCTION)) throw error;
      }
    }
    await writeWith(MULTIPLE_WRITE_FUNCTIONS[table]);
    this.needsMultipleWrites.add(table);
  }

  /** Withdraws what is still waiting. The line closes with its last user. */
  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.line.leave();
  }

  private async ask(request: Request, task: string, signal?: AbortSignal): Promise<Buffer> {
    const { options } = this;
    const reply = await this.line.ask(request, options.timeoutSeconds, () => this.isOpen && !signal?.aborted);
    if (reply.readUInt8(0) < EXCEPTION_BIT) return reply;
    const code = reply.readUInt8(1);
    const reason = REFUSALS[code] ?? OTHER_EXCEPTIONS[code] ?? `exception ${code}`;
    const message = `Cannot ${task} of Modbus unit ${options.unit} on ${lineName(options)}: ${reason}.`;
    throw code in REFUSALS ? new ModbusException(message, code) : new Error(message);
  }
}
