import type { VNode } from 'preact';
import type { RoomAnswer } from '../answers.ts';
import { t } from './translate.ts';

const TICK = 'M12 2a10 10 0 1 0 .01 0zM7.5 12.5l3 3 6-6.5';
const THERMOMETER = 'M9.5 14.2V4.5a2.5 2.5 0 0 1 5 0v9.7a4.3 4.3 0 1 1-5 0zM12 8v10';

/** Each has a shape and a word, so that its colour only repeats them. */
export const VERDICTS = {
  fire: {
    word: t('fire'),
    shape: 'M12 2c1 4 7 7 7 13a7 7 0 0 1-14 0c0-2.5 1-4 2.5-5.5.3 1.8 1 2.8 2 3.2C9 9 10 5 12 2z',
  },
  alarm: { word: t('alarm'), shape: 'M4 18h16l-2-3v-5a6 6 0 0 0-12 0v5zM10 21.5h4' },
  poor: { word: t('veryStuffy'), shape: 'M8 2h8l6 6v8l-6 6H8l-6-6V8zM12 7v6M12 17v.01' },
  stuffy: { word: t('stuffy'), shape: 'M12 3 22 20.5H2zM12 10v4.5M12 17.5v.01' },
  cold: {
    word: t('cold'),
    shape: 'M12 2v20M3.3 7l17.4 10M3.3 17 20.7 7M9 3.5l3 2.5 3-2.5M9 20.5l3-2.5 3 2.5',
  },
  hot: { word: t('hot'), shape: THERMOMETER },
  warm: { word: t('warm'), shape: THERMOMETER },
  stuck: { word: t('windowStuck'), shape: 'M4 3h16v18H4zM9 9l6 6M15 9l-6 6' },
  unknown: { word: t('noReading'), shape: 'M4 4h16v16H4zM9.5 9.5a2.5 2.5 0 1 1 2.5 2.5v1M12 16.5v.01' },
  fresh: { word: t('fresh'), shape: TICK },
  comfortable: { word: t('comfortable'), shape: TICK },
};

export type Verdict = keyof typeof VERDICTS;

/** A fire that was last heard to be on stays on, since it may be what has cut the link. */
export function isOnFire({ alarms }: RoomAnswer): boolean {
  return alarms.some(({ code }) => code === 'fire');
}

/** Lists all that is wrong with a room, worst first. Only a room with nothing wrong gets a good word. */
export function verdictsOf(room: RoomAnswer): [Verdict, ...Verdict[]] {
  const { air, warmth, stale } = room;
  if (isOnFire(room)) return ['fire'];
  if (stale) return ['unknown'];
  // A room that is only heated may have only a thermometer.
  const isOnlyHeated = room.heating !== null && (room.window ?? room.fan) === null;
  const isUnknown = air === 'unknown' && !(isOnlyHeated && warmth !== 'unknown');
  const found: (Verdict | false)[] = [
    air === 'poor' && 'poor',
    warmth === 'cold' && 'cold',
    air === 'stuffy' && 'stuffy',
    warmth === 'hot' && 'hot',
    room.windows.some(({ isStuck }) => isStuck) && 'stuck',
    (isUnknown || (warmth === 'unknown' && room.heating !== null)) && 'unknown',
    warmth === 'warm' && 'warm',
  ];
  const [worst = air === 'fresh' ? 'fresh' : 'comfortable', ...others] = found.filter(
    (each) => each !== false,
  );
  return [worst, ...others];
}

export function Icon({ kind }: { kind: Verdict }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={VERDICTS[kind].shape} />
    </svg>
  );
}

export function Badges({ kinds }: { kinds: Verdict[] }): VNode {
  return (
    <span class="badges">
      {kinds.map((kind) => (
        <span key={kind} class={`badge ${kind}`}>
          <Icon kind={kind} />
          {VERDICTS[kind].word}
        </span>
      ))}
    </span>
  );
}
