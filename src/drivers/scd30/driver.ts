import type { Observable } from 'rxjs';
import { findOnI2c, type I2cCommand, I2cDevice } from '../i2c-device.ts';
import { poll } from '../poll.ts';
import type { DriverContext } from '../ports.ts';
import { PressureCompensation } from '../pressure-compensation.ts';
import type { Sample } from '../sample.ts';
import { askWord, withArgument } from '../sensirion-words.ts';
import type { CalibrationRules, DetectContext } from '../sensor-kind.ts';
import { keepRunning, runOnce } from '../session.ts';
import { SCD30_ADDRESS, type Scd30Options } from './options.ts';
import * as protocol from './protocol.ts';

export const calibrationRules: CalibrationRules = { steadyMinutes: 2, minPpm: 400, maxPpm: 2000 };

export function read(options: Scd30Options, context: DriverContext): Observable<Sample> {
  return keepRunning(context, async (session) => {
    const chip = new I2cDevice(context.ports.i2c(options.bus), SCD30_ADDRESS, session);
    const start = (hPa: number): Promise<void> => chip.send(withArgument(protocol.START, hPa));
    const pressure = new PressureCompensation(context, start);
    await store(chip, protocol.PERIOD, protocol.PERIOD_SECONDS);
    await store(chip, protocol.SELF_CALIBRATION, Number(options.selfCalibration));
    if (!(await pressure.update())) await start(0);
    return poll(session, context.clock, {
      intervalSeconds: options.intervalSeconds,
      // The timeout is long, because a Pi fumbles the transfers in which this chip stretches the clock.
      overdueTimeoutSeconds: 15,
      stalledMessage: 'The SCD30 has stopped measuring. Check its supply.',
      async measure(): Promise<Sample | undefined> {
        await pressure.update();
        if ((await askWord(chip, protocol.GET_READY)) !== 1) return undefined;
        return protocol.decodeMeasurement(
          await chip.ask(protocol.GET_MEASUREMENT, protocol.MEASUREMENT_BYTES),
        );
      },
    });
  });
}

/** Writes only what differs, to spare the chip's memory. */
async function store(chip: I2cDevice, setting: I2cCommand, value: number): Promise<void> {
  if ((await askWord(chip, setting)) !== value) await chip.send(withArgument(setting, value));
}

export function calibrate(
  options: Scd30Options,
  context: DriverContext,
  referencePpm: number,
): Promise<undefined> {
  return runOnce(context.clock, async (session) => {
    const chip = new I2cDevice(context.ports.i2c(options.bus), SCD30_ADDRESS, session);
    await chip.send(withArgument(protocol.CALIBRATION, referencePpm));
    if ((await askWord(chip, protocol.CALIBRATION)) !== referencePpm) {
      throw new Error('The SCD30 did not take the calibration. Try again.');
    }
    return undefined;
  });
}

export function detect(context: DetectContext): Promise<object[]> {
  return findOnI2c(context, 'scd30', [SCD30_ADDRESS], (chip) => askWord(chip, protocol.GET_FIRMWARE));
}
