import type { Log, LogLevel } from '../common/log.ts';
import { type Clock, MINUTE_MS, SECOND_MS, type Timer } from '../time/clock.ts';

const PERIOD_MS = 10 * MINUTE_MS;
const MAX_REPEATS = 3;
const MAX_DISTINCT_LINES = 1000;
/** This applies to commands that ran and to refused ones apart, so that junk hides no real command. */
const MAX_COMMAND_LINES = 2000;
/** Longer lines are told apart by their start and length, which bounds the memory that they take. */
const MAX_KEY_LENGTH = 300;
/** A period's first count comes soon, for whoever watches a flood begin. The rest is counted at its end. */
const FIRST_COUNT_DELAY_MS = 2 * SECOND_MS;

type Write = (level: LogLevel, message: string) => void;

/**
 * Keeps a fault that repeats for years, or a flood, from filling the journal and wearing the card. It counts
 * the lines that it drops, and never drops a safety line.
 */
export function throttledLog(clock: Clock, write: Write): Log {
  const repeats = new Map<string, number>();
  let commandLines = { info: 0, warn: 0 };
  let periodEndMs = 0;
  let dropped = 0;
  let hasDroppedInPeriod = false;
  let countTimer: Timer | undefined;

  const renewPeriod = (): void => {
    if (clock.monotonicMs() < periodEndMs) return;
    periodEndMs = clock.monotonicMs() + PERIOD_MS;
    repeats.clear();
    commandLines = { info: 0, warn: 0 };
    hasDroppedInPeriod = false;
  };

  const writeCount = (): void => {
    countTimer?.cancel();
    countTimer = undefined;
    if (dropped > 0) write('warn', `The log dropped ${dropped} line(s) that repeated or came too fast.`);
    dropped = 0;
  };

  const drop = (): void => {
    dropped += 1;
    const delayMs = hasDroppedInPeriod ? periodEndMs - clock.monotonicMs() : FIRST_COUNT_DELAY_MS;
    countTimer ??= clock.after(delayMs, writeCount);
    hasDroppedInPeriod = true;
  };

  const writeOrdinary: Write = (level, message) => {
    renewPeriod();
    const key = keyOf(message);
    const count = (repeats.get(key) ?? 0) + 1;
    if (count > MAX_REPEATS || (count === 1 && repeats.size === MAX_DISTINCT_LINES)) return drop();
    repeats.set(key, count);
    write(level, count === MAX_REPEATS ? `${message} (Repeats are left out for a while.)` : message);
  };

  const writeCommand: Write = (level, message) => {
    renewPeriod();
    commandLines[level] += 1;
    if (commandLines[level] > MAX_COMMAND_LINES) drop();
    else write(level, message);
  };

  // The count goes first, so that a reader knows what is missing from the time before an alarm or a stop.
  const writeSafety: Write = (level, message) => {
    writeCount();
    write(level, message);
  };

  return { ...logTo(writeOrdinary), commands: logTo(writeCommand), safety: logTo(writeSafety) };
}

function logTo(write: Write): Log {
  return { info: (message) => write('info', message), warn: (message) => write('warn', message) };
}

function keyOf(message: string): string {
  if (message.length <= MAX_KEY_LENGTH) return message;
  // A slice would keep the whole line alive, so its bytes are copied.
  return `${message.length} ${Buffer.from(message.slice(0, MAX_KEY_LENGTH))}`;
}
