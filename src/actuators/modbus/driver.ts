import { messageOf } from '../../common/errors.ts';
import { roundTo } from '../../common/numbers.ts';
import type { LineContext } from '../../drivers/modbus/line.ts';
import { ModbusException, Unit } from '../../drivers/modbus/unit.ts';
import { every, SECOND_MS, type Timer } from '../../time/clock.ts';
import type { Channel, ChannelEvents } from '../remote/channel.ts';
import type { ModbusOutputOptions } from './options.ts';

/** Reading back wears nothing, and is the only way to learn that a device has gone or restarted. */
const READ_BACK_MS = 10 * SECOND_MS;
/** One frame lost on a long line is no outage. */
const MISSES_TO_REPORT = 2;

export function openChannel(
  options: ModbusOutputOptions,
  context: LineContext,
  events: ChannelEvents,
): Channel {
  return new ModbusChannel(options, context, events);
}

class ModbusChannel implements Channel {
  readonly stop: Channel['stop'];
  problem: string | undefined;
  reports: 'never' | 'changes' = 'changes';
  private readonly unit: Unit;
  private readonly table: 'coil' | 'holding';
  private readonly timer: Timer;
  private isReading = false;
  private misses = 0;

  constructor(
    private readonly options: ModbusOutputOptions,
    context: LineContext,
    private readonly events: ChannelEvents,
  ) {
    this.unit = new Unit(options, context);
    this.table = options.driver === 'modbus' ? options.table : 'holding';
    if (options.driver === 'modbus-cover') this.stop = (signal) => this.writeStop(options.stop, signal);
    this.timer = every(context.clock, READ_BACK_MS, () => void this.readBack());
  }

  get lacksOffTimer(): boolean {
    return this.options.driver === 'modbus' && this.options.offTimer && !this.options.watchdog;
  }

  async send(value: number, signal: AbortSignal): Promise<void> {
    const { watchdog, register } = this.options;
    const writes = [this.unit.write(this.table, register, this.wordFor(value), signal)];
    // The command goes first, so that a watchdog at the wrong address cannot keep a heater from switching off.
    if (watchdog) writes.push(this.unit.write('holding', watchdog.register, watchdog.value, signal));
    await Promise.all(writes);
    this.noteAnswer();
    // The reply to a write merely repeats it, even from a device that is switched to manual.
    void this.readBack();
  }

  close(): void {
    this.timer.cancel();
    this.unit.close();
  }

  private async writeStop(stop: { register: number; value: number }, signal: AbortSignal): Promise<void> {
    await this.unit.write('holding', stop.register, stop.value, signal);
    this.noteAnswer();
  }

  private async readBack(): Promise<void> {
    if (this.isReading) return;
    this.isReading = true;
    const wasAway = this.problem !== undefined;
    try {
      const [word = 0] = await this.unit.read(this.table, this.options.register, 1);
      this.events.onReport(this.valueIn(word), this.misses === 0);
    } catch (error) {
      if (!(error instanceof ModbusException)) {
        this.misses += 1;
        if (this.misses >= MISSES_TO_REPORT) this.problem = messageOf(error);
        return;
      }
      // Some registers can only be written.
      this.reports = 'never';
    } finally {
      this.isReading = false;
    }
    this.noteAnswer();
    if (wasAway) this.events.onReturn();
  }

  private noteAnswer(): void {
    this.misses = 0;
    this.problem = undefined;
  }

  private wordFor(value: number): number {
    const { options } = this;
    if (options.driver === 'modbus') return value > 0 ? options.onValue : options.offValue;
    return Math.round(value / this.scale);
  }

  private valueIn(word: number): number {
    const { options } = this;
    if (options.driver !== 'modbus') return roundTo(word * this.scale, 100);
    return Number(word !== (this.table === 'coil' ? Math.sign(options.offValue) : options.offValue));
  }

  private get scale(): number {
    const { options } = this;
    return options.driver === 'modbus-valve' && options.control === 'setpoint' ? options.scale : 1;
  }
}
