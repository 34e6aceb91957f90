import { InputError } from '../common/errors.ts';
import type { StateClass } from '../store/state-class.ts';

/** One kind of alarm in one room, from when it is raised until it clears. Times are by the gateway's date. */
export interface AlarmEpisode {
  room: string;
  code: string;
  message: string;
  raisedMs: number;
  clearedMs: number | null;
}

export interface Acknowledgement {
  by: string;
  wallMs: number;
}

export interface BoardEntry extends AlarmEpisode {
  acknowledged: Acknowledgement | null;
}

/** An alarm as commands and the page list it. */
export interface ListedAlarm {
  id: string;
  gateway: string;
  room: string;
  code: string;
  message: string;
  raised: Date;
  cleared: Date | null;
  acknowledgedBy: string | null;
  acknowledged: Date | null;
}

export type BoardEvent =
  /** A report lists every episode that is on, and those that have ended since the last report. */
  | { type: 'report'; episodes: AlarmEpisode[]; wallMs: number }
  | ({ type: 'acknowledge' } & Acknowledgement & Pick<AlarmEpisode, 'room' | 'code' | 'raisedMs'>);

/** A board's state object, in the local store or in a shared one. */
interface Board {
  readonly state: readonly BoardEntry[];
  send(event: BoardEvent): unknown;
}

export function keyOf({ room, code }: Pick<AlarmEpisode, 'room' | 'code'>): string {
  return `${room}/${code}`;
}

/** Each gateway has one board. An alarm stays on it until it has both cleared and been acknowledged. */
export const alarmBoard: StateClass<readonly BoardEntry[], BoardEvent> = {
  name: 'site-alarms',
  initial: [],
  step(entries, event) {
    const next =
      event.type === 'report'
        ? afterReport(entries, event.episodes, event.wallMs)
        : afterAcknowledgement(entries, event, { by: event.by, wallMs: event.wallMs });
    return { state: next.filter(needsAttention) };
  },
};

export function needsAttention({ clearedMs, acknowledged }: Omit<BoardEntry, 'message'>): boolean {
  return clearedMs === null || !acknowledged;
}

export function afterAcknowledgement<Entry extends Omit<BoardEntry, 'message'>>(
  entries: readonly Entry[],
  meant: Pick<AlarmEpisode, 'room' | 'code' | 'raisedMs'>,
  acknowledged: Acknowledgement,
): Entry[] {
  return entries.map((entry) => {
    const isMeant = keyOf(entry) === keyOf(meant) && entry.raisedMs === meant.raisedMs;
    return isMeant && !entry.acknowledged ? { ...entry, acknowledged } : entry;
  });
}

/** Returns the name of whoever acknowledges an alarm, if it can be stored and shown. */
export function checkedName(by: unknown, option: string): string {
  if (typeof by === 'string' && /^(?!\s)\P{Cc}{1,64}$/u.test(by)) return by;
  throw new InputError(`${option} needs a name of up to 64 characters.`);
}

/** Resolves to the acknowledgement that stands, since somebody else may have been first. */
export async function acknowledge(
  board: Board,
  alarm: Pick<AlarmEpisode, 'room' | 'code'>,
  acknowledgement: Acknowledgement,
): Promise<Acknowledgement | 'not-found' | 'raised-anew'> {
  const find = (): BoardEntry | undefined => board.state.find((entry) => keyOf(entry) === keyOf(alarm));
  const before = find();
  if (!before) return 'not-found';
  const { room, code, raisedMs } = before;
  await board.send({ type: 'acknowledge', room, code, raisedMs, ...acknowledgement });
  // An alarm that had cleared is now off the board.
  const after = find();
  return after ? (after.acknowledged ?? 'raised-anew') : acknowledgement;
}

function afterReport(entries: readonly BoardEntry[], episodes: AlarmEpisode[], wallMs: number): BoardEntry[] {
  // An alarm that the gateway no longer knows of, as after a restored backup, has ended too.
  const byKey = new Map<string, BoardEntry>(
    entries.map((entry) => [keyOf(entry), { ...entry, clearedMs: entry.clearedMs ?? wallMs }]),
  );
  for (const episode of episodes) {
    const before = byKey.get(keyOf(episode));
    // A new episode needs a new acknowledgement.
    const acknowledged = before?.raisedMs === episode.raisedMs ? before.acknowledged : null;
    byKey.set(keyOf(episode), { ...episode, acknowledged });
  }
  return [...byKey.values()];
}
