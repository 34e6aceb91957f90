import { roundTo } from '../../common/numbers.ts';
import { DAY_MS, SECOND_MS } from '../../time/clock.ts';
import type { DriverContext } from '../ports.ts';
import type { DriverSession } from '../session.ts';
import type { OpenInput } from './line.ts';
import type { GpioSensorOptions } from './options.ts';

const DEBOUNCE_MS = 1;
/** Weather services take a gust to be the mean of three seconds. */
const GUST_SECONDS = 3;
/** Edges that keep coming for this many debounce times are no bounce, but a very fast rotor. */
const MAX_BOUNCE = 10;
/** A cut wire or a seized rotor looks like calm, but no calm lasts this long. */
const MAX_CALM_DAYS = 3;

/** Reports the gust speed each second. */
export async function countPulses(
  { pin, activeLow, debounceMs = DEBOUNCE_MS }: GpioSensorOptions,
  metresPerPulse: number,
  open: OpenInput,
  session: DriverSession,
  { clock, onFault }: DriverContext,
): Promise<never> {
  const pulseLevel = activeLow ? 0 : 1;
  let pulses = 0;
  let edgeAtMs = Number.NEGATIVE_INFINITY;
  let burstAtMs = 0;
  const line = open((level, atMs = clock.monotonicMs()) => {
    const followsQuiet = atMs - edgeAtMs >= debounceMs;
    edgeAtMs = atMs;
    if (followsQuiet) burstAtMs = atMs;
    if (level === pulseLevel && (followsQuiet || atMs - burstAtMs > MAX_BOUNCE * debounceMs)) pulses += 1;
  });

  let movedAtMs = clock.monotonicMs();
  const marks = [{ atMs: movedAtMs, pulses }];
  for (;;) {
    await session.sleep(SECOND_MS);
    // Throws if the line is lost, which would otherwise pass for calm.
    line.read();
    const atMs = clock.monotonicMs();
    const [oldest = { atMs, pulses }] = marks;
    if (marks.push({ atMs, pulses }) > GUST_SECONDS) marks.shift();
    if (pulses > oldest.pulses) movedAtMs = atMs;
    if (atMs - movedAtMs < MAX_CALM_DAYS * DAY_MS) {
      const pulsesPerSecond = ((pulses - oldest.pulses) * SECOND_MS) / (atMs - oldest.atMs);
      session.emit({ wind: roundTo(pulsesPerSecond * metresPerPulse, 10) });
    } else {
      onFault(
        `The anemometer on GPIO ${pin} has not turned for ${MAX_CALM_DAYS} days. Check it and its cable.`,
      );
    }
  }
}
