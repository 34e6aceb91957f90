import type { Observable } from 'rxjs';
import { messageOf } from '../../common/errors.ts';
import { type Clock, SECOND_MS } from '../../time/clock.ts';
import type { DriverContext, I2cBus } from '../ports.ts';
import type { Sample } from '../sample.ts';
import { keepRunning, type Session } from '../session.ts';
import { SCD4X_ADDRESS, type Scd4xOptions } from './options.ts';
import * as protocol from './protocol.ts';

const ASK_AGAIN_MS = 250;
/** A power dip leaves the chip idle and "not ready" for good, which only a new start-up cures. */
const LONGEST_OVERDUE_MS = 3 * protocol.MEASUREMENT_PERIOD_MS;
/** Node's timers can fire up to a millisecond early, which is the whole of the chip's shortest wait. */
const TIMER_SLACK_MS = 1;

export function read(options: Scd4xOptions, context: DriverContext): Observable<Sample> {
  return keepRunning(context, async (session) => {
    const bus = context.ports.i2c(options.bus);
    await startMeasuring(bus, session, options.selfCalibration, context);
    return poll(bus, session, options.intervalSeconds * SECOND_MS, context.clock);
  });
}

async function startMeasuring(
  bus: I2cBus,
  session: Session,
  selfCalibration: boolean,
  context: DriverContext,
): Promise<void> {
  /** Returns the reason if the command was refused. Only START is needed to get readings. */
  async function offer(command: protocol.Command): Promise<string | undefined> {
    const refusal = await bus.write(SCD4X_ADDRESS, command.bytes).then(() => undefined, messageOf);
    await session.sleep(command.busyMs + TIMER_SLACK_MS);
    return refusal;
  }

  await offer(protocol.WAKE);
  // The chip goes on measuring through a restart of ours, and until stopped it refuses all that follows.
  await offer(protocol.STOP);
  await offer(protocol.REINIT);
  // Set at each start and never persisted: a crash loop would use up the EEPROM's 2000 writes.
  const refusal = await offer(selfCalibration ? protocol.SELF_CALIBRATION_ON : protocol.SELF_CALIBRATION_OFF);
  await bus.write(SCD4X_ADDRESS, protocol.START.bytes);
  if (refusal)
    context.onFault(`The SCD4x is measuring, but refused its self-calibration setting. ${refusal}`);
  await session.sleep(ASK_AGAIN_MS);
}

/** Rides out failed transfers until a reading is long overdue, since a new start-up costs readings too. */
async function poll(bus: I2cBus, session: Session, intervalMs: number, clock: Clock): Promise<never> {
  let overdueMs = 0;
  let failure: unknown;
  for (;;) {
    const askedAtMs = clock.monotonicMs();
    let sample: Sample | undefined;
    try {
      await bus.write(SCD4X_ADDRESS, protocol.GET_STATUS.bytes);
      await session.sleep(protocol.GET_STATUS.busyMs + TIMER_SLACK_MS);
      if (protocol.isReady(await bus.read(SCD4X_ADDRESS, protocol.STATUS_BYTES))) {
        await bus.write(SCD4X_ADDRESS, protocol.GET_MEASUREMENT.bytes);
        await session.sleep(protocol.GET_MEASUREMENT.busyMs + TIMER_SLACK_MS);
        sample = protocol.decodeMeasurement(await bus.read(SCD4X_ADDRESS, protocol.MEASUREMENT_BYTES));
      }
    } catch (error) {
      failure = error;
    }
    const spentMs = clock.monotonicMs() - askedAtMs;

    if (sample) {
      overdueMs = 0;
      failure = undefined;
      session.emit(sample);
      await session.sleep(intervalMs - spentMs);
    } else if (overdueMs < LONGEST_OVERDUE_MS) {
      overdueMs += spentMs + ASK_AGAIN_MS;
      await session.sleep(ASK_AGAIN_MS);
    } else {
      throw (
        failure ?? new Error('The SCD4x has stopped measuring. Check its supply: it draws peaks of 205 mA.')
      );
    }
  }
}
