import { isDeepStrictEqual } from 'node:util';
import { WHOLE } from '../../mqtt/json-path.ts';
import type { Cell } from '../../store/store.ts';
import { type Clock, HOUR_MS, MINUTE_MS } from '../../time/clock.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { cellFor } from './memory.ts';
import type { MqttSensorOptions } from './options.ts';
import { snakeCase } from './words.ts';

const RATE_NAME = /rate|intens|hourly|(mm|in|per|last|_1)_?h(r|our|$)|raining|status|level|detect/;
const TOTAL_NAME = /total|accum|sum|count|tips|daily|day|week|month|year|event|24/;
/** An amount is most often a total, but may be what fell since the last message. */
const AMOUNT_NAME = /mm$|(_|rain)in$|amount/;

/** A bucket tips only every few minutes in light rain. */
const TOTAL_STEADY_MS = 10 * MINUTE_MS;
const UNKNOWN_STEADY_MS = HOUR_MS;
const RATE_STEADY_MS = 3 * HOUR_MS;
/** A value that was there from the very first message, and stays for this many, is an old total. */
const MAX_FIRST_REPEATS = 4;

type Kind = 'rate' | 'total' | 'amount' | 'unknown';

interface Reading {
  amount: number;
  isRaining: boolean;
  /** It has fallen in a way that a total does not. */
  isRate: boolean;
  /** It has never been anything but 0 or 1. */
  isFlag: boolean;
}

/**
 * Tells rain from a number that may be a flag, a rate or a running total. The site file or the key's name may
 * say which. Otherwise every rise is rain, and it ends once the number has been steadier than rain ever is.
 */
export class RainGauge {
  private readonly kind: Kind;
  private readonly clock: Clock;
  private readonly cell: Cell<Reading> | undefined;
  private last: Reading | undefined;
  private changedAtMs: number;
  /** This is absent once the number has changed. */
  private firstRepeats: number | undefined;

  constructor(options: MqttSensorOptions, context: Pick<SiteContext, 'clock' | 'store'>) {
    const { fields, topic, rainIs } = options;
    this.kind = rainIs ?? kindNamed(fields.rain === WHOLE ? topic : (fields.rain ?? ''));
    this.clock = context.clock;
    this.cell = cellFor('gauge', 'rain', options, context);
    this.last = this.cell?.get();
    this.changedAtMs = this.clock.monotonicMs();
  }

  /** Takes the amount from a live message. */
  receive(amount: number): boolean {
    if (this.kind === 'rate') return amount > 0;
    const { last } = this;
    if (amount !== last?.amount) {
      this.changedAtMs = this.clock.monotonicMs();
      this.firstRepeats = last ? undefined : 0;
    } else if (this.firstRepeats !== undefined) this.firstRepeats += 1;
    const next = this.after(amount);
    if (!isDeepStrictEqual(next, last)) this.cell?.set(next);
    this.last = next;
    return next.isRaining;
  }

  /** Takes the amount from an old message, from which nothing is learned. */
  recall(amount: number): boolean {
    return this.kind === 'rate' ? amount > 0 : this.after(amount).isRaining;
  }

  private after(amount: number): Reading {
    const { last, kind } = this;
    const isFlag = (last?.isFlag ?? true) && kind === 'unknown' && (amount === 0 || amount === 1);
    if (!last || isFlag)
      return { amount, isFlag, isRate: false, isRaining: amount > 0 && kind === 'unknown' };
    if (amount > last.amount) return { amount, isFlag, isRate: last.isRate, isRaining: true };
    if (amount < last.amount) {
      // A total falls too, when it is reset to zero, but that is seldom in rain.
      const isRate = kind !== 'total' && (last.isRate || last.isRaining || amount > 0);
      return { amount, isFlag, isRate, isRaining: isRate && amount > 0 };
    }
    const steadyMs = kind === 'unknown' ? UNKNOWN_STEADY_MS : TOTAL_STEADY_MS;
    const isSteady =
      this.clock.monotonicMs() - this.changedAtMs > (last.isRate ? RATE_STEADY_MS : steadyMs) ||
      (this.firstRepeats ?? 0) >= MAX_FIRST_REPEATS;
    return last.isRaining && isSteady ? { amount, isFlag, isRate: false, isRaining: false } : last;
  }
}

function kindNamed(path: string): Kind {
  // What comes before the word for rain, such as a station's name, says nothing of the number.
  const parts = snakeCase(path).split(/[./]/);
  const name = parts.slice(parts.findLastIndex((part) => /rain|precip/.test(part))).join('_');
  if (RATE_NAME.test(name)) return 'rate';
  if (TOTAL_NAME.test(name)) return 'total';
  return AMOUNT_NAME.test(name) ? 'amount' : 'unknown';
}
