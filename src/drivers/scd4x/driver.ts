import type { Observable } from 'rxjs';
import { SECOND_MS } from '../../time/clock.ts';
import { findOnI2c, I2cDevice } from '../i2c-device.ts';
import { poll } from '../poll.ts';
import type { DriverContext } from '../ports.ts';
import { PressureCompensation } from '../pressure-compensation.ts';
import type { Sample } from '../sample.ts';
import { askWord, withArgument } from '../sensirion-words.ts';
import type { CalibrationRules, DetectContext } from '../sensor-kind.ts';
import { keepRunning, runOnce } from '../session.ts';
import { SCD4X_ADDRESS, type Scd4xOptions } from './options.ts';
import * as protocol from './protocol.ts';

const FIRST_LOOK_MS = 250;

export const calibrationRules: CalibrationRules = { steadyMinutes: 3, minPpm: 400, maxPpm: 2000 };

export function read(options: Scd4xOptions, context: DriverContext): Observable<Sample> {
  return keepRunning(context, async (session) => {
    const chip = new I2cDevice(context.ports.i2c(options.bus), SCD4X_ADDRESS, session);
    const pressure = new PressureCompensation(context, (hPa) =>
      chip.send(withArgument(protocol.SET_PRESSURE, hPa)),
    );
    await startMeasuring(chip, options.selfCalibration, context);
    await session.sleep(FIRST_LOOK_MS);
    return poll(session, context.clock, {
      intervalSeconds: options.intervalSeconds,
      // A power dip leaves the chip idle and "not ready" for good, which only a new start-up cures.
      overdueTimeoutSeconds: (3 * protocol.MEASUREMENT_PERIOD_MS) / SECOND_MS,
      stalledMessage: 'The SCD4x has stopped measuring. Check its supply: it draws peaks of 205 mA.',
      async measure(): Promise<Sample | undefined> {
        await pressure.update();
        if (!protocol.isReady(await askWord(chip, protocol.GET_STATUS))) return undefined;
        return protocol.decodeMeasurement(
          await chip.ask(protocol.GET_MEASUREMENT, protocol.MEASUREMENT_BYTES),
        );
      },
    });
  });
}

/** Only START is needed to get readings, so the chip may refuse the rest. */
async function startMeasuring(
  chip: I2cDevice,
  selfCalibration: boolean,
  context: DriverContext,
): Promise<void> {
  await chip.offer(protocol.WAKE);
  // The chip goes on measuring through a restart of ours, and until stopped it refuses all that follows.
  await chip.offer(protocol.STOP);
  await chip.offer(protocol.REINIT);
  // This is set at each start and never persisted: a crash loop would use up the EEPROM's 2000 writes.
  const wanted = Number(selfCalibration);
  const stored = await askWord(chip, protocol.GET_SELF_CALIBRATION).catch(() => undefined);
  const refusal =
    stored !== wanted && (await chip.offer(withArgument(protocol.SET_SELF_CALIBRATION, wanted)));
  await chip.send(protocol.START);
  if (refusal)
    context.onFault(`The SCD4x is measuring, but refused its self-calibration setting. ${refusal}`);
}

export function calibrate(
  options: Scd4xOptions,
  context: DriverContext,
  referencePpm: number,
): Promise<number> {
  return runOnce(context.clock, async (session) => {
    const chip = new I2cDevice(context.ports.i2c(options.bus), SCD4X_ADDRESS, session);
    await chip.send(protocol.STOP);
    const reply = await askWord(chip, withArgument(protocol.CALIBRATE, referencePpm));
    if (reply === protocol.CALIBRATION_FAILED) {
      throw new Error('The SCD4x refused the calibration. It may have lost power: check its supply.');
    }
    return reply - protocol.NO_CORRECTION;
  });
}

/** Asks for the status, which the chip gives with a CRC whether or not it is measuring. */
export function detect(context: DetectContext): Promise<object[]> {
  return findOnI2c(context, 'scd4x', [SCD4X_ADDRESS], (chip) => askWord(chip, protocol.GET_STATUS));
}
