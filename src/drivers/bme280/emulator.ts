import type { Clock } from '../../time/clock.ts';
import { EmulatedI2cChip, type Response } from '../emulated-i2c-chip.ts';
import type { Air } from '../emulation.ts';
import { standardPressureHpa } from '../pressure.ts';
import { humidityPercent, pressureHpa, temperatureC } from './compensation.ts';
import { BME280_ADDRESSES } from './options.ts';
import * as protocol from './protocol.ts';

/** The temperature and pressure trim are those of the worked example in Bosch's BMP280 datasheet. */
const TRIM = Buffer.from('706b436718fc7d8e43d6d00b270b8c00f9ff8c3cf8c67017004b', 'hex');
const HUMIDITY_TRIM = Buffer.from('6a01001329031e', 'hex');
const MODE_BITS = 0b11;

/** Emulates a BME280 as its bus sees it or, given that chip's id, a BMP280. */
export class Bme280Emulator extends EmulatedI2cChip {
  readonly registers = Buffer.alloc(256);
  /** While set, the chip answers but measures nothing. */
  isStalled = false;
  private pending: { dueMs: number; data: Buffer } | undefined;

  constructor(air: () => Air, clock: Clock, address: number = BME280_ADDRESSES[0], id = protocol.BME280_ID) {
    super(air, clock, address);
    this.registers.set(TRIM, protocol.TRIM_REGISTER);
    this.registers[protocol.ID_REGISTER] = id;
    if (id === protocol.BME280_ID) this.registers.set(HUMIDITY_TRIM, protocol.HUMIDITY_TRIM_REGISTER);
    this.powerDip();
  }

  override powerDip(): void {
    super.powerDip();
    this.pending = undefined;
    this.registers.fill(0, protocol.HUMIDITY_CONTROL_REGISTER);
    this.registers.set(protocol.encodeCounts(protocol.NOT_MEASURED), protocol.DATA_REGISTER);
  }

  /** The chip answers while it measures, with the data from before. */
  protected execute(bytes: Uint8Array): Response {
    const [register = 0, value] = bytes;
    const nowMs = this.clock.monotonicMs();
    if (this.pending && nowMs >= this.pending.dueMs)
      this.registers.set(this.pending.data, protocol.DATA_REGISTER);
    if (value === undefined) return { busyMs: 0, reply: Uint8Array.from(this.registers.subarray(register)) };
    if (Buffer.compare(bytes, protocol.RESET.bytes) === 0) this.powerDip();
    if (register === protocol.HUMIDITY_CONTROL_REGISTER) this.registers[register] = value;
    if (register === protocol.CONTROL_REGISTER && value & MODE_BITS && !this.isStalled) {
      this.pending = { dueMs: nowMs + protocol.MEASURE.busyMs, data: protocol.encodeCounts(this.measure()) };
    }
    return { busyMs: 0 };
  }

  private measure(): protocol.Counts {
    const air = this.air();
    const { temperatureC: atC, pressureHpa: hPa = standardPressureHpa(0) } = air;
    return {
      temperature: maxCount(20, (count) => temperatureC(TRIM, count) <= atC),
      pressure: maxCount(20, (count) => pressureHpa(TRIM, count, atC) >= hPa),
      humidity: this.registers[protocol.HUMIDITY_CONTROL_REGISTER]
        ? maxCount(16, (count) => humidityPercent(TRIM, HUMIDITY_TRIM, count, atC) <= air.humidityPercent)
        : protocol.NOT_MEASURED.humidity,
    };
  }
}

/** Settles one bit at a time, as a converter does. */
function maxCount(bits: number, fits: (count: number) => boolean): number {
  let count = 0;
  for (let bit = 2 ** (bits - 1); bit >= 1; bit /= 2) if (fits(count + bit)) count += bit;
  return count;
}
