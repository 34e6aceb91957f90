import type { Observable } from 'rxjs';
import { HOUR_MS, SECOND_MS } from '../../time/clock.ts';
import type { DriverContext, SerialLink } from '../ports.ts';
import type { Sample } from '../sample.ts';
import type { CalibrationRules, DetectContext } from '../sensor-kind.ts';
import { type DriverSession, keepRunning, runOnce } from '../session.ts';
import type { Mhz19Options } from './options.ts';
import * as protocol from './protocol.ts';
import { encodeRequest, isIntact, replyFrames } from './protocol.ts';

/** Some sensors are known to turn self-calibration back on by themselves. */
const CHECK_SETTING_MS = 12 * HOUR_MS;
/** This is time for the sensor to act on a command, and for the acknowledgement that only some models send. */
const BUSY_MS = 100;
const MISSES_TO_REPORT = 3;

export const calibrationRules: CalibrationRules = { steadyMinutes: 20, minPpm: 400, maxPpm: 400 };

/** A request and its reply spend 19 ms on the wire. */
const POLL_INTERVAL_MS = 50;
const REPLY_TIMEOUT_MS = SECOND_MS;

/** `corrupt` began like a reply, so the sensor is there. `noise` may come from a line that floats. */
type NoReply = 'silence' | 'noise' | 'corrupt';

export function read(options: Mhz19Options, context: DriverContext): Observable<Sample> {
  return keepRunning(context, async (session) =>
    poll(await open(options.path, context, session), session, options, context),
  );
}

export function calibrate({ path }: Mhz19Options, context: DriverContext): Promise<undefined> {
  return runOnce(context.clock, async (session) => {
    const link = await open(path, context, session);
    // The command has no reply, so this is the only sign that it will be heard.
    if (!(await answers(link, session))) throw new Error(`No answer from the MH-Z19 on ${path}.`);
    link.write(protocol.encodeRequest(protocol.CALIBRATE_TO_400_PPM));
    await session.sleep(BUSY_MS);
    return undefined;
  });
}

export async function detect(context: DetectContext): Promise<object[]> {
  const found = [];
  for (const path of context.serialPaths) {
    const look = runOnce(context.clock, async (session) =>
      answers(await open(path, context, session), session),
    );
    if (await look.catch(() => false)) found.push({ driver: 'mhz19', path });
  }
  return found;
}

async function open(path: string, { ports }: DriverContext, session: DriverSession): Promise<SerialLink> {
  const link = await ports.serial(path, protocol.BAUD_RATE);
  session.onEnd(() => link.close());
  return link;
}

async function answers(link: SerialLink, session: DriverSession): Promise<boolean> {
  return typeof (await request(link, session, protocol.READ_CO2)) !== 'string';
}

/** Warm-up frames look like any others, so a session ends whenever the sensor may have lost power. */
async function poll(
  link: SerialLink,
  session: DriverSession,
  options: Mhz19Options,
  context: DriverContext,
): Promise<never> {
  const { clock } = context;
  const intervalMs = options.intervalSeconds * SECOND_MS;
  const warmAtMs = clock.monotonicMs() + options.warmUpSeconds * SECOND_MS;
  let settingDueMs = clock.monotonicMs();
  let misses = 0;

  for (;;) {
    const askedAtMs = clock.monotonicMs();
    const reply = await request(link, session, protocol.READ_CO2);
    misses = typeof reply === 'string' ? misses + 1 : 0;

    if (typeof reply === 'string') {
      judgeMiss(reply, misses, options.path, context);
    } else if (protocol.isBooting(reply)) {
      // A power dip too short to miss a request still loses the setting, and starts the warm-up over.
      settingDueMs = askedAtMs;
      context.onPowerLoss?.();
    } else {
      session.emit({ co2: protocol.decodePpm(reply) });
      // The setting is sent only after an answer, when the sensor is known to be listening.
      if (askedAtMs >= settingDueMs) {
        settingDueMs = askedAtMs + CHECK_SETTING_MS;
        await setSelfCalibration(link, session, options.selfCalibration);
      }
    }

    // However long the interval, ask as soon as a reading will count.
    const pauseMs = askedAtMs < warmAtMs ? Math.min(intervalMs, warmAtMs - askedAtMs) : intervalMs;
    await session.sleep(askedAtMs + pauseMs - clock.monotonicMs());
  }
}

async function setSelfCalibration(link: SerialLink, session: DriverSession, on: boolean): Promise<void> {
  const stored = await request(link, session, protocol.GET_SELF_CALIBRATION);
  if (typeof stored !== 'string' && protocol.decodeSelfCalibration(stored) === on) return;
  link.write(protocol.encodeRequest(protocol.SET_SELF_CALIBRATION, on ? protocol.SELF_CALIBRATION_ON : 0));
  await session.sleep(BUSY_MS);
}

/** Throws if the sensor may be without power. A bad checksum shows that it is not. */
function judgeMiss(miss: NoReply, missesInARow: number, path: string, context: DriverContext): void {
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

async function request(
  link: SerialLink,
  session: DriverSession,
  command: number,
): Promise<Uint8Array | NoReply> {
  // Late replies and the acknowledgements of settings are no answer to this request.
  link.takeInput();
  link.write(encodeRequest(command));

  let input = Buffer.alloc(0);
  for (let waitedMs = 0; waitedMs < REPLY_TIMEOUT_MS; waitedMs += POLL_INTERVAL_MS) {
    await session.sleep(POLL_INTERVAL_MS);
    input = Buffer.concat([input, link.takeInput()]);
    // The last frame counts, because a fragment ahead of the reply passes the one-byte checksum once in 256 times.
    const frame = replyFrames(input, command).findLast(isIntact);
    if (frame) return frame;
  }
  if (input.length === 0) return 'silence';
  return replyFrames(input, command).length > 0 ? 'corrupt' : 'noise';
}
