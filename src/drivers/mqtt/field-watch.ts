import { textOf } from '../../common/text-of.ts';
import { SECOND_MS, type Timer } from '../../time/clock.ts';
import { holdsSafetyInput, type OnFault, type Quantity, SAFETY_INPUTS, type Sample } from '../sample.ts';
import type { SiteContext } from '../sensor-kind.ts';
import { isExpected, isIgnored, mayGive } from '../sources.ts';
import type { Feed } from './feeds.ts';
import { cellFor } from './memory.ts';
import type { MqttSensorOptions } from './options.ts';
import { snakeCase } from './words.ts';

/** A field is missing after this many messages of one kind, since a weather station may send several in turn. */
const MAX_MISSES = 4;
const MAX_MISSES_OF_ANY_KIND = 20;
/** A weather station's next message may yet bring the key that is read. */
const MAX_UNREAD = 3;
/** One blank or garbled measurement may be chance. */
const MAX_FAILURES = 2;
const BLANK = /^(|nan|null|unknown|unavailable)$/i;
const MAX_QUOTED_CHARACTERS = 30;

type WeatherQuantity = 'wind' | 'rain';

/** Most messages fail this quick test, and are not searched. */
const MENTIONS_WEATHER = /wind(?!ow)|gust|rain|precip/i;

const KEYS: Record<WeatherQuantity, RegExp> = {
  wind: /(^|_)(wind(?!ow|ing)|gust)/,
  rain: /(^|_|ly|event|total)rain(?!bow)|precip/,
};
/** These are about wind or rain, but do not say how much there is now. */
const BESIDE_THE_POINT =
  /dir|deg|bearing|angle|chill|batt|prob|chance|forecast|unit|delay|calibrat|threshold/;
const MAX_DEPTH = 4;
const MAX_PATH_CHARACTERS = 80;

interface Field {
  quantity: (typeof SAFETY_INPUTS)[number];
  isNamed: boolean;
  /** It has been understood once, be it before a restart. */
  isProven: boolean;
  heardAtMs: number;
  /** Counts the messages in a row that held it, and those since that did not. */
  streak: number;
  misses: number;
  failures: number;
  unreadKeys: number;
  complaint: string | undefined;
}

/** Tells when wind, rain, fire or arming cannot be read, since people believe in a protection that is not there. */
export class FieldWatch {
  private readonly fields: Field[];
  private readonly timer: Timer | undefined;
  /** No field is named, has come or is complained of, as with most sensors. Their messages then cost little. */
  private isIdle: boolean;
  /** The count of each kind of message, kept only while a named field has yet to come. */
  private readonly kinds = new Map<string, number>();

  constructor(
    private readonly options: MqttSensorOptions,
    private readonly context: Pick<SiteContext, 'clock' | 'store'>,
    private readonly onFault: OnFault,
  ) {
    const heardAtMs = context.clock.monotonicMs();
    this.fields = SAFETY_INPUTS.filter(
      (quantity) => mayGive(options, quantity) || (isWeather(quantity) && !isIgnored(options, quantity)),
    ).map((quantity) => ({
      quantity,
      isNamed: isExpected(options, quantity),
      isProven: cellFor('heard', quantity, options, context)?.get() === true,
      heardAtMs,
      streak: 0,
      misses: 0,
      failures: 0,
      unreadKeys: 0,
      complaint: undefined,
    }));
    this.isIdle = this.reliedOn.length === 0;
    if (!this.fields.some(isAwaited)) return;
    this.timer = context.clock.after(options.staleSeconds * SECOND_MS, () => {
      for (const field of this.fields) if (isAwaited(field)) this.miss(field, 'has never arrived');
    });
  }

  get hasComplaint(): boolean {
    return !this.isIdle && this.fields.some(({ complaint }) => complaint !== undefined);
  }

  /** Takes a live message. `json` is absent if it could not be parsed. */
  receive(feed: Feed, payload: string, json: unknown, sample: Sample): void {
    const mentionsWeather = MENTIONS_WEATHER.test(payload);
    if (this.isIdle && !mentionsWeather && !holdsSafetyInput(sample) && !feed.hasSafetyField(json)) return;
    let isAwaiting = false;
    for (const field of this.fields) {
      if (sample[field.quantity] !== undefined) {
        this.accept(field);
        continue;
      }
      const value = feed.values[field.quantity]?.(json);
      if (value !== undefined) this.fail(field, value);
      else if (field.isProven) this.checkStillSent(field);
      isAwaiting ||= isAwaited(field);
    }
    if (mentionsWeather) this.seekUnreadKeys(json);
    if (isAwaiting) this.count(feed, json);
  }

  /** Says whether wind or rain is neither read nor set aside. */
  get seeksWeather(): boolean {
    return this.soughtFields().length > 0;
  }

  /** One message is enough, even a retained one, since a rain sensor may send no other until it rains. */
  noteUnreadTopic(path: string, payload: string): void {
    if (!MENTIONS_WEATHER.test(path) || isBlank(payload)) return;
    const json = { [path.replaceAll('/', '_')]: payload };
    for (const field of this.soughtFields())
      if (weatherPathIn(json, field.quantity as WeatherQuantity))
        this.complainOfUnread(field, path.slice(0, MAX_PATH_CHARACTERS));
  }

  /** An old message shows whether a field is named rightly, but not that it still comes. */
  recall(feed: Feed, json: unknown, sample: Sample): void {
    for (const field of this.fields) {
      const value = feed.values[field.quantity]?.(json);
      if (sample[field.quantity] !== undefined) this.prove(field);
      else if (field.quantity !== 'wind' && field.streak === 0 && !isBlank(value)) this.fail(field, value);
    }
  }

  /** Returns the quantities that the device is relied on for. */
  get reliedOn(): Quantity[] {
    return this.fields.filter(({ isNamed, isProven }) => isNamed || isProven).map(({ quantity }) => quantity);
  }

  close(): void {
    this.timer?.cancel();
  }

  private accept(field: Field): void {
    this.prove(field);
    field.heardAtMs = this.context.clock.monotonicMs();
    field.streak = field.misses === 0 ? field.streak + 1 : 1;
    field.misses = 0;
    field.failures = 0;
    field.complaint = undefined;
  }

  private prove(field: Field): void {
    if (!field.isProven) cellFor('heard', field.quantity, this.options, this.context)?.set(true);
    field.isProven = true;
    this.isIdle = false;
  }

  private fail(field: Field, value: unknown): void {
    const { quantity } = field;
    if (isBlank(value)) {
      // A thermometer may send every key that its maker's weather stations have, and leave these blank.
      if (!field.isProven) return;
      // A state that is sent only on change says `unavailable` only once.
      const isLastWord = this.options.changeOnly && quantity !== 'wind' && value !== '';
      if (isLastWord || ++field.failures >= MAX_FAILURES) this.miss(field, 'is blank');
    } else if (quantity === 'wind') {
      if (++field.failures >= MAX_FAILURES) this.miss(field, `is ${quote(value)}, which is not a number`);
    } else {
      const advice = typeof value === 'object' ? undefined : 'Give its meaning under "states"';
      this.miss(field, `is ${quote(value)}, which is not understood`, advice);
    }
  }

  private checkStillSent(field: Field): void {
    const { changeOnly, staleSeconds } = this.options;
    if (changeOnly) return;
    field.misses += 1;
    const isStale = this.context.clock.monotonicMs() - field.heardAtMs > staleSeconds * SECOND_MS;
    if (isStale || Math.min(field.streak, field.misses) >= MAX_MISSES) this.miss(field, 'no longer arrives');
  }

  private count({ topic }: Feed, json: unknown): void {
    const kind = `${topic} ${typeof json === 'object' ? Object.keys(json ?? {}) : ''}`;
    const total = [...this.kinds.values()].reduce((sum, count) => sum + count, 1);
    const count = (this.kinds.get(kind) ?? 0) + 1;
    if (total <= MAX_MISSES_OF_ANY_KIND) this.kinds.set(kind, count);
    if (count < MAX_MISSES && total < MAX_MISSES_OF_ANY_KIND) return;
    for (const field of this.fields) {
      if (!isAwaited(field)) continue;
      const path = isWeather(field.quantity) ? weatherPathIn(json, field.quantity) : undefined;
      this.miss(field, 'has never arrived', path && `Check "fields": it sends "${path}"`);
    }
  }

  private seekUnreadKeys(json: unknown): void {
    for (const field of this.soughtFields()) {
      const path = weatherPathIn(json, field.quantity as WeatherQuantity);
      if (path !== undefined && ++field.unreadKeys >= MAX_UNREAD) this.complainOfUnread(field, path);
    }
  }

  private soughtFields(): Field[] {
    return this.fields.filter(({ quantity, isNamed, isProven, complaint }) => {
      if (!isWeather(quantity) || isNamed || isProven || complaint !== undefined) return false;
      // A weather station that gives its own wind alarm needs no wind speed.
      return quantity !== 'wind' || !this.reliedOn.includes('windAlarm');
    });
  }

  private complainOfUnread(field: Field, path: string): void {
    const advice = `Under "fields", set "${field.quantity}" to that key, or to null`;
    this.complain(field, `it sends "${path}", which is not read. ${advice}`);
  }

  private miss(field: Field, problem: string, advice = 'Check the device, and its "fields"'): void {
    const { quantity } = field;
    this.complain(field, `its ${quantity} field "${this.options.fields[quantity]}" ${problem}. ${advice}`);
  }

  /** The first complaint stands until the field is heard again, so that an alarm keeps its words. */
  private complain(field: Field, complaint: string): void {
    if (field.complaint !== undefined) return;
    field.complaint = complaint;
    this.isIdle = false;
    this.onFault(complaint, [field.quantity]);
  }
}

function isAwaited({ isNamed, isProven }: Field): boolean {
  return isNamed && !isProven;
}

function isWeather(quantity: Quantity): quantity is WeatherQuantity {
  return quantity === 'wind' || quantity === 'rain';
}

function isBlank(value: unknown): boolean {
  return value === null || (typeof value !== 'object' && BLANK.test(textOf(value)));
}

function quote(value: unknown): string {
  return typeof value === 'object'
    ? 'an object'
    : JSON.stringify(textOf(value).slice(0, MAX_QUOTED_CHARACTERS));
}

/** Returns the path to a value that seems to be the wind or the rain, at any depth. */
function weatherPathIn(json: unknown, weather: WeatherQuantity): string | undefined {
  return search(json, KEYS[weather], false, MAX_DEPTH)?.join('.').slice(0, MAX_PATH_CHARACTERS);
}

function search(json: unknown, pattern: RegExp, isUnderMatch: boolean, depth: number): string[] | undefined {
  if (json === null) return undefined;
  if (typeof json !== 'object') return isUnderMatch ? [] : undefined;
  if (depth === 0) return undefined;
  for (const [key, value] of Object.entries(json)) {
    const name = snakeCase(key);
    if (BESIDE_THE_POINT.test(name)) continue;
    const path = search(value, pattern, isUnderMatch || pattern.test(name), depth - 1);
    if (path) return [key, ...path];
  }
  return undefined;
}
