import type { VNode } from 'preact';
import type { AlarmCode } from '../../language/codes.ts';
import { AIRS, Icon, type RoomProps } from './room-parts.tsx';
import { linkTo } from './route.ts';
import { adviceText, amount, openingText, timeText, unbroken } from './words.ts';

/** These tell the people in the room what to do. The other alarms are for whoever looks after the building. */
const ROOM_ALARMS: AlarmCode[] = ['air-stale', 'too-cold', 'too-hot'];

/** Shows one room, for a tablet on the classroom wall. */
export function Display({ room, site, isLost }: RoomProps & { isLost: boolean }): VNode {
  const { window, stale } = room;
  const fire = !stale && room.alarms.some(({ code }) => code === 'fire');
  // A green tick would tell the room that all is well.
  const air = fire ? 'poor' : room.air;
  const alarms = fire || stale ? [] : room.alarms.filter(({ code }) => ROOM_ALARMS.includes(code));
  const doing = window === null ? '' : `Window ${openingText(window).toLowerCase()}`;
  const [word, instruction] = fire
    ? ['Fire', 'The fire input is on']
    : [AIRS[air].word, stale ? 'Air the room if it feels stuffy' : (adviceText(room) ?? doing)];
  return (
    <main class={`display ${air}`}>
      <div class="title">
        <h1>
          <a href={linkTo('room', room.name)}>{room.name}</a>
        </h1>
        <span>{!isLost && timeText(site.time, site.timezone, 'clock')}</span>
      </div>
      <div class="verdict" role="status">
        <Icon air={air} />
        <strong>{isLost ? 'No connection' : word}</strong>
        <p>{instruction}</p>
        {alarms.map(({ message }) => (
          <small key={message}>{unbroken(message)}</small>
        ))}
      </div>
      <div class="title">
        <span>{!stale && `CO₂ ${amount(room.co2, 'ppm')}`}</span>
        <span>{!stale && amount(room.temperature, '°C', 1)}</span>
      </div>
    </main>
  );
}
