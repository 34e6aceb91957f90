import type { Observable } from 'rxjs';
import { HOUR_MS, SECOND_MS } from '../../time/clock.ts';
import type { DriverContext, SerialLink } from '../ports.ts';
import type { Sample } from '../sample.ts';
import { keepRunning, type Session } from '../session.ts';
import type { Mhz19Options } from './options.ts';
import { BAUD_RATE, selfCalibrationRequest } from './protocol.ts';
import { type NoReading, requestReading } from './reader.ts';

/** Some sensors are known to turn self-calibration back on by themselves. */
const RESEND_SETTING_MS = 12 * HOUR_MS;
/** Time for the sensor to act on a setting, and for the acknowledgement that only some models send. */
const SETTING_BUSY_MS = 100;
const MISSES_TO_REPORT = 3;

export function read(options: Mhz19Options, context: DriverContext): Observable<Sample> {
  return keepRunning(context, async (session) => {
    const link = await context.ports.serial(options.path, BAUD_RATE);
    session.onEnd(() => link.close());
    return poll(link, session, options, context);
  });
}

/**
 * Warm-up frames look like any others, so they are told apart by time alone. A session ends whenever the
 * sensor may have lost power, and each one waits out the warm-up afresh.
 */
async function poll(
  link: SerialLink,
  session: Session,
  options: Mhz19Options,
  context: DriverContext,
): Promise<never> {
  const { clock } = context;
  const intervalMs = options.intervalSeconds * SECOND_MS;
  const warmUpMs = options.warmUpSeconds * SECOND_MS;
  let warmAtMs = clock.monotonicMs() + warmUpMs;
  let settingDueMs = clock.monotonicMs();
  let misses = 0;

  for (;;) {
    const askedAtMs = clock.monotonicMs();
    const reply = await requestReading(link, session);
    misses = typeof reply === 'string' ? misses + 1 : 0;

    if (typeof reply === 'string') {
      judgeMiss(reply, misses, options.path, context);
    } else if (reply.booting) {
      // A power dip too short to miss a request: the setting is lost and the warm-up starts over.
      settingDueMs = askedAtMs;
      if (askedAtMs >= warmAtMs) warmAtMs = askedAtMs + warmUpMs;
    } else {
      if (askedAtMs >= warmAtMs) session.emit({ co2: reply.co2Ppm });
      // Sent only after an answer, when the sensor is known to be listening.
      if (askedAtMs >= settingDueMs) {
        settingDueMs = askedAtMs + RESEND_SETTING_MS;
        link.write(selfCalibrationRequest(options.selfCalibration));
        await session.sleep(SETTING_BUSY_MS);
      }
    }

    const pauseMs = askedAtMs < warmAtMs ? Math.min(intervalMs, warmAtMs - askedAtMs) : intervalMs;
    await session.sleep(askedAtMs + pauseMs - clock.monotonicMs());
  }
}

/** Throws if the sensor may be without power. A bad checksum shows that it is not. */
function judgeMiss(miss: NoReading, missesInARow: number, path: string, context: DriverContext): void {
  if (miss === 'silence') {
    throw new Error(`No answer from the MH-Z19 on ${path}. Check its 5 V supply, and that TX goes to RX.`);
  }
  if (miss === 'noise' && missesInARow >= MISSES_TO_REPORT) {
    throw new Error(
      `What arrives on ${path} is not from an MH-Z19. Check the model, and turn off any login console.`,
    );
  }
  if (missesInARow === MISSES_TO_REPORT) {
    context.onFault(
      `Replies from the MH-Z19 on ${path} fail their checksum. Check the cable and its ground.`,
    );
  }
}
