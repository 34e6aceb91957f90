import { connect } from 'node:net';
import { codeOf } from '../../common/errors.ts';
import { SECOND_MS, sleep } from '../../time/clock.ts';
import { bufferInput } from '../hardware-serial.ts';
import type { DriverContext, SerialLink } from '../ports.ts';
import {
  isSingleWrite,
  READ_FUNCTIONS,
  type Request,
  rtuExchange,
  tcpExchange,
  WRITE_FUNCTIONS,
} from './framing.ts';
import { lineName, tcpAddressOf, type UnitOptions } from './line-options.ts';

const POLL_INTERVAL_MS = 20;
/** RTU frames are parted by a silence of 3.5 characters, each of 11 bits. */
const GAP_BITS = 39;
/** A serial port stays locked for a moment after it is closed. A late reply dies away meanwhile. */
export const REST_AFTER_CLOSE_MS = 200;
const MAX_WAITING = 1024;

export type LineContext = Pick<DriverContext, 'clock' | 'ports'>;

interface Turn {
  request: Request;
  timeoutMs: number;
  isWanted(): boolean;
  resolve(reply: Buffer): void;
  reject(error: unknown): void;
}

/** One serial line or TCP connection, on which requests take turns. It opens when asked, and again after a fault. */
export class ModbusLine {
  private waiting: Turn[] = [];
  /** Units that missed their last turn go to the back, so that however many are dead, the rest wait for one at most. */
  private readonly silentUnits = new Set<number>();
  private link: SerialLink | undefined;
  private options: UnitOptions | undefined;
  /** Some two-wire adapters hear what they send. Each exchange but a single write shows whether this one does. */
  private echoes: boolean | undefined;
  private users = 0;
  private isBusy = false;
  private readyAtMs = 0;
  private transaction = 0;

  constructor(private readonly context: LineContext) {}

  /** The newest user's settings hold, since a reload may have changed them. */
  join(options: UnitOptions): void {
    this.users += 1;
    if (!this.options || lineName(options) !== lineName(this.options)) this.hangUp();
    this.options = options;
  }

  leave(): void {
    this.users -= 1;
    if (this.users === 0) this.hangUp();
  }

  /** A request that is no longer wanted when its turn comes is not sent. */
  ask(request: Request, timeoutSeconds: number, isWanted: () => boolean): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      this.dropUnwanted();
      if (this.waiting.length >= MAX_WAITING) throw new Error('Too many Modbus requests are waiting.');
      const turn = { request, timeoutMs: timeoutSeconds * SECOND_MS, isWanted, resolve, reject };
      this.waiting.push(...this.echoProbeFor(turn), turn);
      if (!this.isBusy) void this.serve();
    });
  }

  /** Reads what is about to be written, only to learn whether the adapter echoes. The write follows in any case. */
  private echoProbeFor({ request, timeoutMs, isWanted }: Turn): Turn[] {
    const isSerial = this.options !== undefined && !tcpAddressOf(this.options.line);
    if (!isSerial || this.echoes !== undefined || !isSingleWrite(request)) return [];
    const functionCode = READ_FUNCTIONS[request.functionCode === WRITE_FUNCTIONS.coil ? 'coil' : 'holding'];
    return [
      {
        request: { ...request, functionCode, argument: 1 },
        timeoutMs,
        isWanted: () => this.echoes === undefined && isWanted(),
        resolve() {},
        reject() {},
      },
    ];
  }

  private async serve(): Promise<void> {
    const { clock } = this.context;
    this.isBusy = true;
    while (this.options && this.waiting.length > 0) {
      const restMs = this.readyAtMs - clock.monotonicMs();
      if (restMs > 0) await sleep(clock, restMs);
      const turn = this.takeNext();
      if (!turn) break;
      try {
        turn.resolve(await this.exchange(turn, this.options));
        this.silentUnits.delete(turn.request.unit);
        this.rest(Math.ceil((GAP_BITS * SECOND_MS) / this.options.baudRate) + 1);
      } catch (error) {
        this.silentUnits.add(turn.request.unit);
        // An unplugged adapter and a dead connection may both show as nothing but silence.
        this.hangUp();
        turn.reject(error);
      }
    }
    this.isBusy = false;
    if (this.users === 0) this.hangUp();
  }

  private takeNext(): Turn | undefined {
    this.dropUnwanted();
    const firstHealthy = this.waiting.findIndex(({ request }) => !this.silentUnits.has(request.unit));
    return this.waiting.splice(Math.max(0, firstHealthy), 1)[0];
  }

  private dropUnwanted(): void {
    this.waiting = this.waiting.filter((turn) => {
      if (turn.isWanted()) return true;
      turn.reject(new Error('The Modbus request was withdrawn.'));
      return false;
    });
  }

  private async exchange({ request, timeoutMs }: Turn, options: UnitOptions): Promise<Buffer> {
    const link = await this.openLink(options);
    this.transaction = (this.transaction % 0xffff) + 1;
    const isTcp = tcpAddressOf(options.line) !== undefined;
    const { frame, findReply } = isTcp ? tcpExchange(request, this.transaction) : rtuExchange(request);
    link.write(frame);

    const showsEcho = !isTcp && !isSingleWrite(request);
    let input = Buffer.alloc(0);
    let echoAt = -1;
    let reply: Buffer | undefined;
    const answer = (): Buffer => (echoAt < 0 ? input : input.subarray(echoAt + frame.length));
    for (let waitedMs = 0; !reply && waitedMs < timeoutMs; waitedMs += POLL_INTERVAL_MS) {
      await sleep(this.context.clock, POLL_INTERVAL_MS);
      input = Buffer.concat([input, link.takeInput()]);
      if (showsEcho || this.echoes) echoAt = input.indexOf(frame);
      reply = findReply(answer());
    }
    // Noise alone proves nothing, since it may be a garbled echo.
    if (showsEcho && (echoAt >= 0 || reply || input.length === 0)) this.echoes = echoAt >= 0;
    if (reply) return reply;

    const place = `Modbus unit ${request.unit} on ${lineName(options)}`;
    throw new Error(
      answer().length === 0
        ? `No answer from ${place}. Check its power, its wiring and its address.`
        : `The reply from ${place} is garbled. Check the line's settings, and that no two units share an address.`,
    );
  }

  private async openLink({ line, baudRate, parity, stopBits }: UnitOptions): Promise<SerialLink> {
    try {
      // What has come since the last turn is no answer to this one.
      this.link?.takeInput();
    } catch {
      // Servers hang up on idle clients, and adapters are replugged. Neither need cost a request.
      this.hangUp();
    }
    const tcp = tcpAddressOf(line);
    this.link ??= tcp
      ? tcpLink(tcp.host, tcp.port)
      : await this.context.ports.serial(line, baudRate, { parity, stopBits });
    return this.link;
  }

  private hangUp(): void {
    if (!this.link) return;
    this.link.close();
    this.link = undefined;
    this.rest(REST_AFTER_CLOSE_MS);
  }

  private rest(durationMs: number): void {
    this.readyAtMs = Math.max(this.readyAtMs, this.context.clock.monotonicMs() + durationMs);
  }
}

/** Makes a TCP connection that behaves as a serial port does. What is written while it connects waits for it. */
function tcpLink(host: string, port: number): SerialLink {
  let failure = 'it hung up';
  const socket = connect({ host, port, noDelay: true });
  const takeBuffered = bufferInput(socket);
  socket.on('error', (error) => {
    failure = codeOf(error) ?? error.message;
  });
  return {
    write: (bytes) => socket.write(bytes),
    takeInput() {
      const input = takeBuffered();
      if (socket.destroyed && input.length === 0) {
        throw new Error(`No connection to the Modbus server at ${host}:${port}: ${failure}.`);
      }
      return input;
    },
    close: () => socket.destroy(),
  };
}
