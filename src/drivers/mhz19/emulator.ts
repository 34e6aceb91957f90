import { clamp } from '../../common/numbers.ts';
import { type Clock, MINUTE_MS } from '../../time/clock.ts';
import { EmulatedSerialPort } from '../emulated-serial-port.ts';
import type { Air } from '../emulation.ts';
import * as protocol from './protocol.ts';

/** `strayBytes` come ahead of each reply, and `garbage` replaces it. */
export type Mhz19Fault = 'silent' | 'badChecksum' | { strayBytes: Uint8Array } | { garbage: Uint8Array };

interface Mhz19EmulatorOptions {
  warmUpMs?: number;
}

/** The sensor sends this while it warms up, whatever the air, and with a good checksum. */
const WARM_UP_PPM = 410;
const FULL_SCALE_PPM = 5000;
const TEMPERATURE_OFFSET_C = 40;

/** Emulates an MH-Z19B on a USB adapter that also powers it. It is switched on when made. */
export class Mhz19Emulator extends EmulatedSerialPort {
  fault: Mhz19Fault | undefined;
  selfCalibration = true;
  /** Added to the air's CO2, until a calibration takes it away. */
  driftPpm = 0;
  private readonly warmUpMs: number;
  private poweredAtMs: number;
  private readonly lastBytes = new Uint8Array(protocol.FRAME_BYTES);

  constructor(
    private readonly air: () => Air,
    private readonly clock: Clock,
    options: Mhz19EmulatorOptions = {},
  ) {
    super((bytes) => this.respondTo(bytes));
    this.warmUpMs = options.warmUpMs ?? 3 * MINUTE_MS;
    this.poweredAtMs = clock.monotonicMs();
  }

  /** Starts the warm-up again, with factory settings. */
  powerDip(): void {
    this.poweredAtMs = this.clock.monotonicMs();
    this.selfCalibration = true;
  }

  override replug(): void {
    super.replug();
    this.powerDip();
  }

  /** Takes bytes from the host, in pieces of any size, and returns those that the sensor sends back. */
  respondTo(bytes: Uint8Array): Uint8Array {
    const output: number[] = [];
    for (const byte of this.fault === 'silent' ? [] : bytes) {
      this.lastBytes.copyWithin(0, 1);
      this.lastBytes[protocol.FRAME_BYTES - 1] = byte;
      const reply = this.execute(this.lastBytes);
      if (reply) output.push(...this.spoil(reply));
    }
    return Uint8Array.from(output);
  }

  private execute(request: Uint8Array): Uint8Array | undefined {
    if (!protocol.isIntact(request)) return undefined;
    const [, sensorNumber, command, argument] = request;
    if (sensorNumber !== protocol.SENSOR_NUMBER) return undefined;
    switch (command) {
      case protocol.READ_CO2:
        return this.measure();
      case protocol.SET_SELF_CALIBRATION:
        this.selfCalibration = argument === protocol.SELF_CALIBRATION_ON;
        // The manual promises no reply, yet sensors in the field send this one.
        return protocol.encodeFrame(command, 1);
      case protocol.GET_SELF_CALIBRATION:
        return protocol.encodeFrame(command, 0, 0, 0, 0, 0, Number(this.selfCalibration));
      case protocol.CALIBRATE_TO_400_PPM:
        this.driftPpm = 400 - this.air().co2Ppm;
        return undefined;
      default:
        return undefined;
    }
  }

  private measure(): Uint8Array {
    const { co2Ppm, temperatureC } = this.air();
    const isWarm = this.clock.monotonicMs() - this.poweredAtMs >= this.warmUpMs;
    const ppm = isWarm ? clamp(Math.round(co2Ppm + this.driftPpm), 0, FULL_SCALE_PPM) : WARM_UP_PPM;
    return protocol.encodeFrame(
      protocol.READ_CO2,
      ppm >> 8,
      ppm,
      Math.round(temperatureC) + TEMPERATURE_OFFSET_C,
    );
  }

  private spoil(reply: Uint8Array): Uint8Array {
    if (this.fault === 'badChecksum') return reply.map((byte, index) => (index === 2 ? byte ^ 1 : byte));
    if (typeof this.fault !== 'object') return reply;
    return 'garbage' in this.fault ? this.fault.garbage : Uint8Array.of(...this.fault.strayBytes, ...reply);
  }
}
