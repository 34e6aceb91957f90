import { InputError } from '../common/errors.ts';
import { Listeners } from '../common/listeners.ts';
import type { Cell, Store } from '../store/store.ts';
import type { Clock, Timer } from '../time/clock.ts';
import {
  type Acknowledgement,
  afterAcknowledgement,
  keyOf,
  type ListedAlarm,
  needsAttention,
} from './board.ts';
import { type AlarmSource, AlarmTracker, type TrackedEpisode, wordedEpisode } from './tracker.ts';

export const ALARM_HISTORY_KEY = 'alarm-history';
/** Those that still need attention are kept besides. */
export const MAX_PAST_EPISODES = 1000;

export interface PastEpisode extends TrackedEpisode {
  acknowledged: Acknowledgement | null;
}

export interface SavedAlarms {
  gateway: string;
  /** They are in the order of their raising. */
  episodes: readonly PastEpisode[];
}

/** A gateway's own record of its alarms, and of who acknowledged them. */
export class AlarmHistory {
  /** They hear a change in the same turn, so that what they save reaches the disk with it. */
  readonly listeners = new Listeners();
  private readonly cell: Cell<SavedAlarms>;
  private readonly tracker: AlarmTracker;
  private update: Timer | undefined;

  constructor(
    private readonly source: AlarmSource & { store: Store },
    private readonly gateway: string,
    private readonly clock: Clock,
  ) {
    this.cell = source.store.cell(ALARM_HISTORY_KEY);
    // One cause raises an alarm in every room at once, and none of them should wait for this.
    const updateSoon = (): void => {
      this.update ??= clock.after(0, () => {
        this.update = undefined;
        void this.tracker.deliver((tracked) => this.take(tracked));
      });
    };
    this.tracker = new AlarmTracker(source, clock, updateSoon, 'alarm-episodes');
    updateSoon();
    source.store.onLateLoad(({ state }) => {
      const saved = new Map(state).get(ALARM_HISTORY_KEY) as SavedAlarms | undefined;
      if (saved && saved !== this.cell.get()) this.save([...saved.episodes, ...this.saved.episodes]);
      updateSoon();
    });
  }

  get saved(): SavedAlarms {
    return { gateway: this.gateway, episodes: this.cell.get()?.episodes ?? [] };
  }

  close(): void {
    this.tracker.close();
    this.update?.cancel();
  }

  /** The first acknowledgement stands. It resolves once that is on disk. The gateway's name may be left out of `id`. */
  async acknowledge(id: string, by: string): Promise<ListedAlarm> {
    const { gateway, saved } = this;
    const episode = currentOf(saved.episodes).find((each) =>
      [keyOf(each), `${gateway}/${keyOf(each)}`].includes(id),
    );
    if (!episode) throw new InputError(`There is no alarm ${id}. "casement alarms" lists them.`);
    const acknowledged = episode.acknowledged ?? { by, wallMs: this.clock.wallMs() };
    this.save(afterAcknowledgement(saved.episodes, episode, acknowledged));
    await this.cell.commit();
    return listed(gateway, { ...episode, acknowledged });
  }

  private take(tracked: TrackedEpisode[]): void {
    const idOf = (episode: TrackedEpisode): string => `${keyOf(episode)}/${episode.raisedMs}`;
    const { episodes } = this.saved;
    if (tracked.length === 0 && episodes.every(({ clearedMs }) => clearedMs !== null)) return;
    // An alarm that the tracker no longer knows of has ended too.
    const nowMs = this.clock.wallMs();
    const byId = new Map<string, PastEpisode>(
      episodes.map((each) => [idOf(each), { ...each, clearedMs: each.clearedMs ?? nowMs }]),
    );
    for (const episode of tracked)
      byId.set(idOf(episode), { ...episode, acknowledged: byId.get(idOf(episode))?.acknowledged ?? null });
    this.save([...byId.values()]);
    this.listeners.tell();
  }

  private save(episodes: readonly PastEpisode[]): void {
    const rooms = new Set(this.source.roomNames);
    const current = new Set(
      currentOf(episodes).filter(({ room, clearedMs }) => rooms.has(room) || clearedMs === null),
    );
    const dropped = new Set(episodes.filter((each) => !current.has(each)).slice(0, -MAX_PAST_EPISODES));
    this.cell.set({ gateway: this.gateway, episodes: episodes.filter((each) => !dropped.has(each)) });
  }
}

/** Gives the latest episode of each alarm, by its key. */
export function latestOf(episodes: readonly PastEpisode[]): Map<string, PastEpisode> {
  return new Map(episodes.map((episode) => [keyOf(episode), episode]));
}

function currentOf(episodes: readonly PastEpisode[]): PastEpisode[] {
  return [...latestOf(episodes).values()].filter(needsAttention);
}

/** Lists the alarms that are on or that nobody has acknowledged, with the most pressing first. */
export function listCurrent({ gateway, episodes }: SavedAlarms): ListedAlarm[] {
  const rankOf = ({ code, clearedMs, acknowledged }: PastEpisode): number =>
    (clearedMs === null ? 0 : 4) + (code === 'fire' ? 0 : 2) + (acknowledged ? 1 : 0);
  return currentOf(episodes)
    .sort((a, b) => rankOf(a) - rankOf(b) || b.raisedMs - a.raisedMs)
    .map((episode) => listed(gateway, episode));
}

/** Lists every episode that is kept, with the newest first. */
export function listHistory({ gateway, episodes }: SavedAlarms): ListedAlarm[] {
  return episodes.map((episode) => listed(gateway, episode)).reverse();
}

function listed(gateway: string, episode: PastEpisode): ListedAlarm {
  const { room, code, message, raisedMs, clearedMs } = wordedEpisode(episode);
  const { acknowledged } = episode;
  return {
    id: `${gateway}/${keyOf(episode)}`,
    gateway,
    room,
    code,
    message,
    raised: new Date(raisedMs),
    cleared: clearedMs === null ? null : new Date(clearedMs),
    acknowledgedBy: acknowledged?.by ?? null,
    acknowledged: acknowledged && new Date(acknowledged.wallMs),
  };
}
