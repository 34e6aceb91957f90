import type { StateClass } from '../store/state-class.ts';

/** One spell of one kind of alarm in one room. Times are by the gateway's date. */
export interface AlarmEpisode {
  room: string;
  code: string;
  message: string;
  raisedMs: number;
  clearedMs: number | null;
}

export interface PostedAlarm extends AlarmEpisode {
  acknowledged: { by: string; wallMs: number } | null;
}

export type BoardEvent =
  /** Every spell that is on, and those that have ended since the last report. */
  | { type: 'report'; spells: AlarmEpisode[]; wallMs: number }
  | ({ type: 'acknowledge'; by: string; wallMs: number } & Pick<AlarmEpisode, 'room' | 'code' | 'raisedMs'>);

export function keyOf({ room, code }: Pick<AlarmEpisode, 'room' | 'code'>): string {
  return `${room}/${code}`;
}

/** One shared object for each gateway. An alarm stays on it until it has both cleared and been acknowledged. */
export const alarmBoard: StateClass<readonly PostedAlarm[], BoardEvent> = {
  name: 'site-alarms',
  initial: [],
  step(posted, event) {
    const alarms =
      event.type === 'report'
        ? reported(posted, event.spells, event.wallMs)
        : posted.map((alarm) => {
            const isMeant = keyOf(alarm) === keyOf(event) && alarm.raisedMs === event.raisedMs;
            return isMeant && !alarm.acknowledged
              ? { ...alarm, acknowledged: { by: event.by, wallMs: event.wallMs } }
              : alarm;
          });
    return { state: alarms.filter(({ clearedMs, acknowledged }) => clearedMs === null || !acknowledged) };
  },
};

function reported(posted: readonly PostedAlarm[], spells: AlarmEpisode[], wallMs: number): PostedAlarm[] {
  // One that the gateway no longer knows of, as after a restored backup, has ended too.
  const alarms = new Map(
    posted.map((alarm) => [keyOf(alarm), { ...alarm, clearedMs: alarm.clearedMs ?? wallMs } as PostedAlarm]),
  );
  for (const spell of spells) {
    const before = alarms.get(keyOf(spell));
    // A new spell needs a new acknowledgement.
    alarms.set(keyOf(spell), {
      ...spell,
      acknowledged: before?.raisedMs === spell.raisedMs ? before.acknowledged : null,
    });
  }
  return [...alarms.values()];
}
