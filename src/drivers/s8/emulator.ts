import { clamp } from '../../common/numbers.ts';
import type { Clock } from '../../time/clock.ts';
import type { Air } from '../emulation.ts';
import type { EmulatedUnit } from '../modbus/emulator.ts';
import type { RegisterTable } from '../modbus/framing.ts';
import { ANY_SENSOR } from './options.ts';
import * as protocol from './protocol.ts';

const { INPUT, HOLDING } = protocol;

const OWN_ADDRESS = 0x68;
const FULL_SCALE_PPM = 10_000;
const FIRMWARE = 0x015c;

/** An S8 LP as it leaves the factory, to be put on a `ModbusLineEmulator`. */
export class S8Emulator implements EmulatedUnit {
  status = 0;
  errorPpm = 0;
  /** In unsteady air the sensor skips a calibration. */
  isAirSteady = true;
  selfCalibrationHours = protocol.DEFAULT_SELF_CALIBRATION_HOURS;
  eepromWrites = 0;
  private calibratedAtMs = Number.POSITIVE_INFINITY;

  constructor(
    private readonly air: () => Pick<Air, 'co2Ppm'>,
    private readonly clock: Clock,
  ) {}

  answersTo(unit: number): boolean {
    return unit === ANY_SENSOR || unit === OWN_ADDRESS;
  }

  read(table: RegisterTable, address: number): number | undefined {
    if (table === 'holding') {
      if (address === HOLDING.selfCalibrationHours) return this.selfCalibrationHours;
      if (address !== HOLDING.acknowledgement) return undefined;
      return this.clock.monotonicMs() >= this.calibratedAtMs ? protocol.CALIBRATED_BIT : 0;
    }
    if (table !== 'input') return undefined;
    const ppm = Math.round(this.air().co2Ppm + this.errorPpm);
    const status = this.status | (ppm > FULL_SCALE_PPM ? protocol.OUT_OF_RANGE_BIT : 0);
    return address === INPUT.firmware ? FIRMWARE : [status, 0, 0, clamp(ppm, -100, FULL_SCALE_PPM)][address];
  }

  write(table: RegisterTable, address: number, value: number): boolean {
    if (table !== 'holding') return false;
    if (address === HOLDING.acknowledgement) this.calibratedAtMs = Number.POSITIVE_INFINITY;
    if (address === HOLDING.selfCalibrationHours) {
      this.selfCalibrationHours = value;
      this.eepromWrites += 1;
    }
    if (address === HOLDING.command && value === protocol.CALIBRATE_COMMAND && this.isAirSteady) {
      this.errorPpm = protocol.CALIBRATION_PPM - this.air().co2Ppm;
      this.calibratedAtMs = this.clock.monotonicMs() + protocol.MEASUREMENT_MS;
    }
    return Object.values(HOLDING).includes(address);
  }
}
