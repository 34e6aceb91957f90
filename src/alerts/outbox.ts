import { type AlarmHistory, latestOf } from '../alarms/history.ts';
import type { MessageChannelOptions } from '../config/alert-options.ts';
import { Timetable } from '../control/timetable.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { Cell } from '../store/store.ts';
import { backoffMs } from '../time/backoff.ts';
import { type Clock, DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, type Timer, waitAtMost } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';
import type { Channel } from './channel.ts';
import { Composer, type Message } from './message.ts';
import {
  afterEpisodes,
  afterTelling,
  GATHER_MS,
  hasNews,
  hasPassed,
  isUntoldFire,
  isUrgent,
  type Notice,
  topicOf,
} from './notices.ts';

const REVIEW_MS = 5 * SECOND_MS;
/** This is long enough for every room to hear one fire input. */
const FIRE_GATHER_MS = 250;
/** A disk that hangs holds up no alert for longer. */
const COMMIT_WAIT_MS = SECOND_MS;
const RETRY = { firstMs: 5 * SECOND_MS, maxMs: 2 * MINUTE_MS };
const FIRE_RETRY = { firstMs: 5 * SECOND_MS, maxMs: 15 * SECOND_MS };
/** Weeks are counted from the first Monday of 1970, at eight in the morning. */
const FIRST_SUMMARY_MS = 4 * DAY_MS + 8 * HOUR_MS;

/** After a `burst`, one message goes each `intervalMs`. More rooms with an alarm just told wait for `followUpMs`. */
const PACE = {
  people: { burst: 6, intervalMs: 10 * MINUTE_MS, followUpMs: 15 * MINUTE_MS },
  programs: { burst: 30, intervalMs: MINUTE_MS, followUpMs: 0 },
};

export interface SavedOutbox {
  notices: Notice[];
  /** When each topic was last told. */
  toldMs: Record<string, number>;
  /** When the whole burst may be spent again. */
  refilledMs: number;
  summaryWeek?: number | undefined;
}

export interface OutboxParts {
  gateway: Gateway;
  alarms: AlarmHistory;
  clock: Clock;
}

/** What one channel is owed. It decides what goes when, and tries until the server has taken it. */
export class Outbox {
  private readonly cell: Cell<SavedOutbox>;
  private readonly zone: Zone;
  private readonly hours: Timetable;
  private readonly pace: (typeof PACE)['people'];
  private readonly stopListening: () => void;
  private timer: Timer | undefined;
  /** It is the message that is on its way. Taking it away abandons that message. */
  private sending: Message | undefined;
  private failures = 0;
  private retryAtMs = 0;

  constructor(
    key: string,
    private readonly channel: Channel,
    private readonly options: MessageChannelOptions,
    private readonly parts: OutboxParts,
  ) {
    const { store, site } = parts.gateway;
    this.cell = store.cell(key);
    this.zone = new Zone(site.timezone);
    this.hours = new Timetable({ schedule: options.hours }, this.zone);
    this.pace = options.driver === 'webhook' ? PACE.programs : PACE.people;
    this.stopListening = parts.alarms.listeners.add(() => this.follow());
    this.reviewIn(FIRE_GATHER_MS);
    this.follow();
    store.onLateLoad(({ state }) => {
      const saved = new Map(state).get(key) as SavedOutbox | undefined;
      if (!saved || !this.timer) return;
      // Of two notices of one alarm, the later stands.
      this.save({ notices: [...saved.notices, ...this.saved.notices] });
      this.follow();
    });
  }

  close(): void {
    this.stopListening();
    this.timer?.cancel();
    this.timer = undefined;
    this.sending = undefined;
  }

  private get saved(): SavedOutbox {
    return this.cell.get() ?? { notices: [], toldMs: {}, refilledMs: 0 };
  }

  private save(changes: Partial<SavedOutbox>): void {
    this.cell.set({ ...this.saved, ...changes });
  }

  private follow(): void {
    const { alarms, clock } = this.parts;
    const firesBefore = this.saved.notices.filter(isUntoldFire).length;
    const notices = afterEpisodes(this.saved.notices, latestOf(alarms.saved.episodes), clock.wallMs());
    this.save({ notices });
    if (notices.filter(isUntoldFire).length <= firesBefore) return;
    // A fire waits neither for a retry nor behind another message.
    this.retryAtMs = 0;
    if (this.sending && this.sending.priority !== 'fire') {
      this.sending = undefined;
      this.channel.interrupt();
    }
    if (firesBefore === 0) this.reviewIn(FIRE_GATHER_MS);
  }

  private reviewIn(delayMs: number): void {
    this.timer?.cancel();
    this.timer = this.parts.clock.after(delayMs, () => {
      this.reviewIn(REVIEW_MS);
      if (!this.sending && this.parts.clock.monotonicMs() >= this.retryAtMs) this.sendNext();
    });
  }

  private sendNext(): void {
    const { gateway, alarms, clock } = this.parts;
    const nowMs = clock.wallMs();
    const composer = (): Composer => new Composer(gateway.site, this.options.pageUrl, nowMs);
    const fires = this.saved.notices.filter(isUntoldFire);
    const due = fires.length > 0 ? fires : this.dueAt(nowMs);
    if (due.length > 0) {
      void this.deliver(composer().alarms(due), fires.length > 0, ({ notices, toldMs }) => ({
        notices: afterTelling(notices, due),
        toldMs: { ...toldMs, ...Object.fromEntries(due.map((notice) => [topicOf(notice), nowMs])) },
        ...(fires.length === 0 && { refilledMs: nowMs + this.spentMs(nowMs) + this.pace.intervalMs }),
      }));
      return;
    }
    if (!this.options.weeklySummary) return;
    const summaryWeek = Math.floor((this.zone.localMs(nowMs) - FIRST_SUMMARY_MS) / (7 * DAY_MS));
    // The first summary is that of the coming Monday, also after the date was set back.
    const lastWeek = this.saved.summaryWeek ?? Number.POSITIVE_INFINITY;
    if (summaryWeek < lastWeek) this.save({ summaryWeek });
    else if (summaryWeek > lastWeek && this.hours.isInUse(nowMs))
      void this.deliver(composer().summary(alarms.saved.episodes), false, () => ({ summaryWeek }));
  }

  /** All that is due goes in one message, so the rate limit delays news and drops none. */
  private dueAt(nowMs: number): Notice[] {
    const { notices, toldMs } = this.saved;
    const { burst, intervalMs, followUpMs } = this.pace;
    if (this.spentMs(nowMs) > (burst - 1) * intervalMs) return [];
    const due = notices.filter(
      (notice) =>
        hasNews(notice, nowMs) &&
        hasPassed(followUpMs, toldMs[topicOf(notice)] ?? 0, nowMs) &&
        (isUrgent(notice) || this.hours.isInUse(nowMs)),
    );
    return due.some(({ raisedMs }) => hasPassed(GATHER_MS, raisedMs, nowMs)) ? due : [];
  }

  /** How long the allowance needs to refill. More than the whole of it means that the date was set back. */
  private spentMs(nowMs: number): number {
    const spentMs = Math.max(0, this.saved.refilledMs - nowMs);
    return spentMs > this.pace.burst * this.pace.intervalMs ? 0 : spentMs;
  }

  private async deliver(
    message: Message,
    isFire: boolean,
    changesOnceTold: (saved: SavedOutbox) => Partial<SavedOutbox>,
  ): Promise<void> {
    const { gateway, clock } = this.parts;
    this.sending = message;
    const { store } = gateway;
    if (store.hasUnsavedChanges) await waitAtMost(clock, COMMIT_WAIT_MS, this.cell.commit());
    if (this.sending !== message) return;
    const failure = await this.channel.send(message);
    if (this.sending !== message) return;
    this.sending = undefined;
    if (failure && failure.trouble !== 'recipient') {
      this.failures += 1;
      this.retryAtMs = clock.monotonicMs() + backoffMs(this.failures, isFire ? FIRE_RETRY : RETRY);
      return;
    }
    this.failures = 0;
    this.save(changesOnceTold(this.saved));
    store.commitSoon();
    this.reviewIn(0);
  }
}
