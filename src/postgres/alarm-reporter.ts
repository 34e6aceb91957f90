import type { Gateway } from '../gateway/gateway.ts';
import type { Alarm } from '../room/room-state.ts';
import { Loop } from '../store/postgres/loop.ts';
import type { PostgresSession } from '../store/postgres/session.ts';
import { SharedPopulation } from '../store/postgres/shared-population.ts';
import type { Cell } from '../store/store.ts';
import { every, HOUR_MS, MINUTE_MS, type Timer } from '../time/clock.ts';
import { type AlarmEpisode, alarmBoard, keyOf } from './alarm-board.ts';
import { sqlText } from './schema.ts';

/** An alarm that comes back within this time, or within this time of a start, is the same spell. */
const CLEARS_AFTER_MS = 5 * MINUTE_MS;
const REVIEW_MS = MINUTE_MS;
/** Even with no news, so that a database that was restored or replaced is put right. */
const MAX_SILENCE_MS = HOUR_MS;

/**
 * Keeps a gateway's board in step with its rooms' alarms. A new spell is reported at once, and all else at the
 * next review. Spells wait in the local file until the database has heard that they ended.
 */
export class AlarmReporter {
  private readonly cell: Cell<AlarmEpisode[]>;
  private readonly spells: Map<string, AlarmEpisode>;
  private readonly absentSince = new Map<string, { monotonicMs: number; wallMs: number }>();
  private readonly lastSeen = new Map<string, readonly Alarm[]>();
  private readonly loop: Loop;
  private readonly reviews: Timer;
  private readonly stopListening: () => void;

  constructor(
    private readonly gateway: Pick<Gateway, 'store' | 'onState' | 'roomNames' | 'stateOf'>,
    private readonly gatewayName: string,
    private readonly session: PostgresSession,
  ) {
    this.cell = gateway.store.cell('alarm-spells');
    this.spells = new Map(this.cell.get()?.map((spell) => [keyOf(spell), spell]));
    this.loop = new Loop('Reporting alarms', session, () => this.report());
    this.reviews = every(session.clock, REVIEW_MS, () => this.review());
    this.stopListening = gateway.onState((room, { alarms }) => this.see(room, alarms));
    for (const room of gateway.roomNames) this.see(room, gateway.stateOf(room)?.alarms ?? []);
    this.review();
  }

  close(): Promise<void> {
    this.stopListening();
    this.reviews.cancel();
    return this.loop.close();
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
      if (this.spells.get(key)?.clearedMs === null) continue;
      this.post({
        room,
        code,
        message: alarmText(alarms, code),
        raisedMs: this.session.clock.wallMs(),
        clearedMs: null,
      });
      this.save();
      this.loop.wake();
    }
  }

  private review(): void {
    let hasChanged = false;
    for (const [key, spell] of this.spells) {
      if (spell.clearedMs !== null) continue;
      const message = alarmText(this.gateway.stateOf(spell.room)?.alarms ?? [], spell.code);
      if (message === spell.message) continue;
      const since = message === '' ? this.noteAbsent(key) : undefined;
      if (since && this.session.clock.monotonicMs() - since.monotonicMs < CLEARS_AFTER_MS) continue;
      this.post(since ? { ...spell, clearedMs: since.wallMs } : { ...spell, message });
      hasChanged = true;
    }
    if (!hasChanged) return;
    this.save();
    this.loop.wake();
  }

  private noteAbsent(key: string): { monotonicMs: number; wallMs: number } {
    const { clock } = this.session;
    const since = this.absentSince.get(key) ?? { monotonicMs: clock.monotonicMs(), wallMs: clock.wallMs() };
    this.absentSince.set(key, since);
    return since;
  }

  private post(spell: AlarmEpisode): void {
    this.spells.set(keyOf(spell), spell);
  }

  private save(): void {
    this.cell.set([...this.spells.values()]);
  }

  private async report(): Promise<number> {
    const board = await new SharedPopulation(this.session, alarmBoard).open(this.gatewayName);
    const spells = [...this.spells.values()];
    await board.send({ type: 'report', spells, wallMs: this.session.clock.wallMs() });
    const ended = spells.filter(
      (spell) => spell.clearedMs !== null && this.spells.get(keyOf(spell)) === spell,
    );
    for (const spell of ended) this.spells.delete(keyOf(spell));
    if (ended.length > 0) this.save();
    return MAX_SILENCE_MS;
  }
}

/** Several sensors of a room can have the same trouble. Empty if there is no such alarm. */
function alarmText(alarms: readonly Alarm[], code: string): string {
  return sqlText(alarms.flatMap((alarm) => (alarm.code === code ? alarm.message : [])).join(' '));
}
