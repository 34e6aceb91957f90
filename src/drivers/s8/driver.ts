import type { Observable } from 'rxjs';
import { InputError } from '../../common/errors.ts';
import { SECOND_MS, sleep } from '../../time/clock.ts';
import { REST_AFTER_CLOSE_MS } from '../modbus/line.ts';
import { Unit } from '../modbus/unit.ts';
import type { DriverContext } from '../ports.ts';
import type { Sample } from '../sample.ts';
import type { CalibrationRules, DetectContext } from '../sensor-kind.ts';
import { keepRunning } from '../session.ts';
import { ANY_SENSOR, type S8Options, unitOf } from './options.ts';
import * as protocol from './protocol.ts';

const { INPUT, HOLDING, CALIBRATION_PPM } = protocol;

/** This is the top of the specified range. "Out of range" above it still says truly that the air is bad. */
const HIGH_PPM = 2000;
const CALIBRATION_MEASUREMENTS = 4;

export const calibrationRules: CalibrationRules = {
  steadyMinutes: 5,
  minPpm: CALIBRATION_PPM,
  maxPpm: CALIBRATION_PPM,
};

export function read(options: S8Options, context: DriverContext): Observable<Sample> {
  return keepRunning(context, async (session) => {
    const unit = new Unit(unitOf(options), context);
    session.onEnd(() => unit.close());
    await setSelfCalibration(unit, options.selfCalibration);
    for (;;) {
      const nextAtMs = context.clock.monotonicMs() + options.intervalSeconds * SECOND_MS;
      const { status, co2 } = await measure(unit);
      const faults = co2 >= HIGH_PPM ? status & ~protocol.OUT_OF_RANGE_BIT : status;
      const names = protocol.STATUS_NAMES.filter((_, bit) => faults & (1 << bit));
      if (co2 < 0) names.push(`${co2} ppm`);
      if (names.length === 0) session.emit({ co2 });
      else
        context.onFault(
          `The S8 on ${options.path} reports: ${names.join(', ')}. Restart it, or calibrate it.`,
        );
      await session.sleep(nextAtMs - context.clock.monotonicMs());
    }
  });
}

export async function calibrate(
  options: S8Options,
  context: DriverContext,
  referencePpm: number,
): Promise<undefined> {
  if (referencePpm !== CALIBRATION_PPM)
    throw new InputError(`An S8 calibrates to ${CALIBRATION_PPM} ppm only.`);
  const unit = new Unit(unitOf(options), context);
  try {
    await unit.write('holding', HOLDING.acknowledgement, 0);
    await unit.write('holding', HOLDING.command, protocol.CALIBRATE_COMMAND);
    for (let waited = 0; waited < CALIBRATION_MEASUREMENTS; waited += 1) {
      await sleep(context.clock, protocol.MEASUREMENT_MS);
      const [acknowledgement = 0] = await unit.read('holding', HOLDING.acknowledgement, 1);
      if (acknowledgement & protocol.CALIBRATED_BIT) return undefined;
    }
    throw new Error('The S8 did not calibrate, which happens in unsteady air. Step away, and try again.');
  } finally {
    unit.close();
  }
}

export async function detect(context: DetectContext): Promise<object[]> {
  const found: object[] = [];
  for (const path of context.serialPaths) {
    const unit = new Unit(unitOf({ path, unit: ANY_SENSOR }), context);
    try {
      await measure(unit);
      await unit.read('input', INPUT.firmware, 1);
      await unit.read('holding', HOLDING.selfCalibrationHours, 1);
      found.push({ driver: 's8', path });
    } catch {
      // Whatever is on this port, it lacks an S8's registers.
    }
    unit.close();
    await sleep(context.clock, REST_AFTER_CLOSE_MS);
  }
  return found;
}

async function measure(unit: Unit): Promise<{ status: number; co2: number }> {
  const words = Int16Array.from(await unit.read('input', INPUT.status, INPUT.co2 + 1));
  return { status: words[INPUT.status] ?? 0, co2: words[INPUT.co2] ?? 0 };
}

/** The period is kept in EEPROM, so it is written only to change it. */
async function setSelfCalibration(unit: Unit, isWanted: boolean): Promise<void> {
  const [hours] = await unit.read('holding', HOLDING.selfCalibrationHours, 1);
  if ((hours !== 0) === isWanted) return;
  await unit.write(
    'holding',
    HOLDING.selfCalibrationHours,
    isWanted ? protocol.DEFAULT_SELF_CALIBRATION_HOURS : 0,
  );
}
