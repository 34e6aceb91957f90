import type { VNode } from 'preact';
import type { AlarmCode } from '../../language/codes.ts';
import type { RoomAnswer } from '../answers.ts';
import type { RoomProps } from './room-parts.tsx';
import { linkTo } from './route.ts';
import { t } from './translate.ts';
import { Badges, Icon, VERDICTS, type Verdict, verdictsOf } from './verdicts.tsx';
import { adviceText, amount, timeText, unbroken, windowsText } from './words.ts';

/** These tell the people in the room what to do. The other alarms are for whoever looks after the building. */
const ROOM_ALARMS: AlarmCode[] = ['air-stale', 'too-cold', 'too-hot'];

/** More than this is set smaller, so that two alarms fit in any language. */
const MAX_LARGE_CHARACTERS = 200;

interface Message {
  word: string;
  instruction: string | undefined;
  reasons: string[];
}

function messageFor(room: RoomAnswer, verdict: Verdict, lostSince: string | undefined): Message {
  const { word } = VERDICTS[verdict];
  if (verdict === 'fire') {
    const reason = lostSince ? t('fireLastHeard', { time: lostSince }) : t('fireInput');
    return { word, instruction: t('leaveTheBuilding'), reasons: [reason] };
  }
  if (room.stale)
    return {
      word: lostSince ? t('noConnection') : word,
      instruction: t('airByFeel'),
      reasons: [],
    };
  const alarms = room.alarms.flatMap(({ code, message }) => (ROOM_ALARMS.includes(code) ? message : []));
  // The room's reason tells of what the window was asked to do, which a stuck one has not done.
  if (room.windows.some(({ isStuck }) => isStuck))
    return {
      word,
      instruction: t('tellTheCaretaker'),
      reasons: [...alarms, t('stuckReason')],
    };
  const reason = (verdict === 'cold' && !room.window && room.heatingReason) || room.airingReason;
  return {
    word,
    instruction: adviceText(room) ?? windowsText(room),
    reasons: alarms.length > 0 ? alarms : [reason],
  };
}

/** Shows one room, for a tablet on the classroom wall. */
export function Display({ room, site, isLost }: RoomProps & { isLost: boolean }): VNode {
  const { stale } = room;
  const [verdict, ...others] = verdictsOf(room);
  const heardAt = timeText(stale ? room.time : site.time, site.timezone, 'clock');
  const { word, instruction, reasons } = messageFor(room, verdict, isLost ? heardAt : undefined);
  const showsReadings = !stale && verdict !== 'fire';
  return (
    <main class={`display ${verdict}`}>
      <div class="edge">
        <h1>
          <a href={linkTo('room', room.name)}>{room.label}</a>
        </h1>
        <span>{!stale && heardAt}</span>
      </div>
      <div class={reasons.join().length > MAX_LARGE_CHARACTERS ? 'verdict wordy' : 'verdict'}>
        <strong role={verdict === 'fire' ? 'alert' : 'status'} style={{ '--letters': word.length }}>
          <Icon kind={verdict} />
          {word}
        </strong>
        <p role="status">{instruction}</p>
        {reasons.map((reason) => (
          <small key={reason}>{unbroken(reason)}</small>
        ))}
      </div>
      <div class="edge">
        <span>{showsReadings && room.co2 !== null && `CO₂ ${amount(room.co2, 'ppm')}`}</span>
        <Badges kinds={others} />
        <span>{showsReadings && room.temperature !== null && amount(room.temperature, '°C', 1)}</span>
      </div>
    </main>
  );
}
