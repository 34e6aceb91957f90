import { type Alarm, type AlarmCode, areSameAlarms } from '../language/codes.ts';
import { alarmText } from '../language/render.ts';
import type { Cell, Store } from '../store/store.ts';
import { type Clock, every, MINUTE_MS, type Timer } from '../time/clock.ts';
import { type AlarmEpisode, keyOf } from './board.ts';

/** An alarm that comes back within this time, or within this time of a start, is the same episode. */
const CLEARS_AFTER_MS = 5 * MINUTE_MS;
const REVIEW_MS = MINUTE_MS;

/** The part of a gateway that the tracker needs. */
export interface AlarmSource {
  readonly store: Pick<Store, 'cell'>;
  readonly roomNames: readonly string[];
  stateOf(room: string): { alarms: readonly Alarm[] } | undefined;
  onState(listener: (room: string, state: { alarms: readonly Alarm[] }) => void): () => void;
}

/** An episode as the gateway keeps it. Several sensors of a room can have the same trouble, so it has a list. */
export interface TrackedEpisode extends Omit<AlarmEpisode, 'code' | 'message'> {
  code: AlarmCode;
  alarms: Alarm[];
}

/** Before format 3, an episode was saved with its message. */
type SavedEpisode = TrackedEpisode | (AlarmEpisode & { code: AlarmCode });

interface Moment {
  monotonicMs: number;
  wallMs: number;
}

/**
 * Turns the alarms of each decision into episodes. It raises one at once, and updates or clears it at the next
 * review. An episode waits in the local file until `deliver` has passed on its end.
 */
export class AlarmTracker {
  private readonly cell: Cell<SavedEpisode[]>;
  private readonly episodes: Map<string, TrackedEpisode>;
  private readonly absentSince = new Map<string, Moment>();
  private readonly lastSeen = new Map<string, readonly Alarm[]>();
  private readonly reviews: Timer;
  private readonly stopListening: () => void;

  constructor(
    private readonly source: AlarmSource,
    private readonly clock: Clock,
    private readonly onChange: () => void,
    key = 'alarm-spells',
  ) {
    this.cell = source.store.cell(key);
    this.episodes = new Map(this.cell.get()?.map((episode) => [keyOf(episode), episodeFrom(episode)]));
    this.reviews = every(clock, REVIEW_MS, () => this.review());
    this.stopListening = source.onState((room, { alarms }) => this.see(room, alarms));
    for (const room of source.roomNames) this.see(room, source.stateOf(room)?.alarms ?? []);
    this.review();
  }

  close(): void {
    this.stopListening();
    this.reviews.cancel();
  }

  /** Hands every episode to `send`, and once that has succeeded, forgets those that had ended. */
  async deliver(send: (episodes: TrackedEpisode[]) => unknown): Promise<void> {
    const sent = [...this.episodes.values()];
    await send(sent);
    const ended = sent.filter(
      (episode) => episode.clearedMs !== null && this.episodes.get(keyOf(episode)) === episode,
    );
    for (const episode of ended) this.episodes.delete(keyOf(episode));
    if (ended.length > 0) this.save();
  }

  /** Runs at each decision, so it does next to nothing for a room without alarms. */
  private see(room: string, alarms: readonly Alarm[]): void {
    const before = this.lastSeen.get(room) ?? [];
    if (alarms.length + before.length === 0) return;
    this.lastSeen.set(room, alarms);
    for (const { code } of before)
      if (!alarms.some((alarm) => alarm.code === code)) this.noteAbsent(keyOf({ room, code }));
    for (const { code } of alarms) {
      const key = keyOf({ room, code });
      this.absentSince.delete(key);
      if (this.episodes.get(key)?.clearedMs === null) continue;
      const raisedMs = this.clock.wallMs();
      this.episodes.set(key, { room, code, alarms: withCode(alarms, code), raisedMs, clearedMs: null });
      this.save();
      this.onChange();
    }
  }

  private review(): void {
    let hasChanged = false;
    for (const [key, episode] of this.episodes) {
      if (episode.clearedMs !== null) continue;
      const alarms = withCode(this.source.stateOf(episode.room)?.alarms ?? [], episode.code);
      if (areSameAlarms(alarms, episode.alarms)) continue;
      const since = alarms.length === 0 ? this.noteAbsent(key) : undefined;
      if (since && this.clock.monotonicMs() - since.monotonicMs < CLEARS_AFTER_MS) continue;
      this.episodes.set(key, since ? { ...episode, clearedMs: since.wallMs } : { ...episode, alarms });
      hasChanged = true;
    }
    if (!hasChanged) return;
    this.save();
    this.onChange();
  }

  private noteAbsent(key: string): Moment {
    const { clock } = this;
    const since = this.absentSince.get(key) ?? { monotonicMs: clock.monotonicMs(), wallMs: clock.wallMs() };
    this.absentSince.set(key, since);
    return since;
  }

  private save(): void {
    this.cell.set([...this.episodes.values()]);
  }
}

/** An episode as a board shows it. */
export function wordedEpisode({ room, code, alarms, raisedMs, clearedMs }: TrackedEpisode): AlarmEpisode {
  return { room, code, message: alarms.map(alarmText).join(' '), raisedMs, clearedMs };
}

function episodeFrom(saved: SavedEpisode): TrackedEpisode {
  if ('alarms' in saved) return saved;
  const { message, ...episode } = saved;
  return { ...episode, alarms: [{ code: episode.code, message }] };
}

function withCode(alarms: readonly Alarm[], code: AlarmCode): Alarm[] {
  return alarms.filter((alarm) => alarm.code === code);
}
