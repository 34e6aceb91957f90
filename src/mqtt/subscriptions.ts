import type { Clock } from '../time/clock.ts';

/** A broker sends the copies of a message one after the other. */
const MAX_COPY_DELAY_MS = 250;

export type MessageListener = (payload: string, topic: string, isRetained: boolean, bytes: Buffer) => void;

/**
 * What a topic carries decides what becomes of retained messages. `readings` are heard only live, `commands` only
 * if not retained at all, and a `status` also as the broker kept it.
 */
export type TopicKind = 'readings' | 'commands' | 'status';

interface TopicSubscriber {
  kind: TopicKind;
  listener: MessageListener;
}

interface Wildcard {
  filter: string;
  /** This is the part before the first wildcard, which spares most topics a split. */
  prefix: string;
  pattern: string[];
}

/** Tracks who listens to which topic filter. An exact topic is found in one look-up. */
export class TopicSubscriptions {
  /** The lists are replaced and never changed, so a listener may come or go while a message is handed round. */
  private readonly byFilter = new Map<string, readonly TopicSubscriber[]>();
  private wildcards: readonly Wildcard[] = [];
  /** The last message that matched several filters, and how often it has come. */
  private last: { topic: string; bytes: Buffer; atMs: number; count: number } | undefined;

  constructor(private readonly clock: Clock) {}

  get filters(): string[] {
    return [...this.byFilter.keys()];
  }

  has(filter: string, kind?: TopicKind): boolean {
    return this.byFilter.get(filter)?.some((other) => kind === undefined || other.kind === kind) ?? false;
  }

  add(filter: string, subscriber: TopicSubscriber): void {
    const prefix = filter.replace(/\/?[+#].*/, '');
    if (prefix !== filter && !this.byFilter.has(filter))
      this.wildcards = [...this.wildcards, { filter, prefix, pattern: filter.split('/') }];
    this.byFilter.set(filter, (this.byFilter.get(filter) ?? []).concat(subscriber));
  }

  /** Returns whether that was the filter's last subscriber. */
  remove(filter: string, subscriber: TopicSubscriber): boolean {
    const others = this.byFilter.get(filter)?.filter((other) => other !== subscriber) ?? [];
    if (others.length > 0) {
      this.byFilter.set(filter, others);
      return false;
    }
    this.wildcards = this.wildcards.filter((wildcard) => wildcard.filter !== filter);
    return this.byFilter.delete(filter);
  }

  tell(topic: string, bytes: Buffer, isRetained: boolean): void {
    let subscribers = this.byFilter.get(topic);
    let filterCount = subscribers ? 1 : 0;
    for (const { filter, prefix, pattern } of this.wildcards) {
      if (!topic.startsWith(prefix) || !matches(pattern, topic.split('/'))) continue;
      subscribers = (subscribers ?? []).concat(this.byFilter.get(filter) ?? []);
      filterCount += 1;
    }
    if (!subscribers || (filterCount > 1 && !isRetained && this.isCopy(topic, bytes, filterCount))) return;
    const payload = bytes.toString();
    for (const { kind, listener } of subscribers)
      if (!isRetained || kind === 'status') listener(payload, topic, isRetained, bytes);
  }

  /** Mosquitto sends a message once for each filter that it matches, and a copy would pass for a second reading. */
  private isCopy(topic: string, bytes: Buffer, filterCount: number): boolean {
    const { last } = this;
    const atMs = this.clock.monotonicMs();
    const isSame = last?.topic === topic && atMs - last.atMs <= MAX_COPY_DELAY_MS && last.bytes.equals(bytes);
    if (isSame && ++last.count <= filterCount) return true;
    this.last = { topic, bytes, atMs, count: 1 };
    return false;
  }
}

/** MQTT 5, section 4.7: `a/#` also matches `a`, and a leading wildcard never matches the broker's `$` topics. */
function matches(pattern: string[], levels: string[]): boolean {
  if (levels[0]?.startsWith('$') && pattern[0] !== levels[0]) return false;
  const isOpenEnded = pattern.at(-1) === '#';
  if (isOpenEnded ? levels.length < pattern.length - 1 : levels.length !== pattern.length) return false;
  return pattern.every((part, index) => part === '#' || part === '+' || part === levels[index]);
}
