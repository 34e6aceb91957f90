import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { appendTo } from '../../common/collections.ts';
import type { RoomAnswer } from '../answers.ts';
import { linkTo } from './route.ts';
import { t } from './translate.ts';
import { Icon, isOnFire, VERDICTS, type Verdict, verdictsOf } from './verdicts.tsx';
import { amount, unbroken } from './words.ts';

/** With these bounds, every kind of problem starts on a phone's first screen or near it. */
const MAX_LINKS = 4;
const MAX_ALARMS = 2;

interface Problem {
  kind: Verdict;
  rooms: RoomAnswer[];
  message?: string;
  figure?(room: RoomAnswer): string;
}

/** Gives the rooms that have each alarm, by its message. One cause is one entry, however many rooms it touches. */
export function roomsByAlarm(rooms: RoomAnswer[]): Map<string, RoomAnswer[]> {
  const byMessage = new Map<string, RoomAnswer[]>();
  for (const room of rooms)
    for (const { code, message } of room.stale ? [] : room.alarms)
      if (code !== 'fire') appendTo(byMessage, message, room);
  return byMessage;
}

/** Lists the rooms with each kind of trouble that their readings show, worst first. */
function troublesOf(rooms: RoomAnswer[]): Problem[] {
  const judged = rooms.map((room) => ({ room, verdicts: verdictsOf(room) }));
  const having = (kind: Verdict): RoomAnswer[] =>
    judged.flatMap(({ room, verdicts }) => (verdicts.includes(kind) ? room : []));
  // Every classroom is shut on stuffy air when its day ends, and that needs nobody.
  const staleAir = (kind: Verdict): Problem => ({
    kind,
    rooms: having(kind)
      .filter(({ isInUse }) => isInUse)
      .sort((a, b) => (b.co2 ?? 0) - (a.co2 ?? 0)),
    figure: ({ co2 }) => amount(co2, 'ppm'),
  });
  const coldestFirst = (a: RoomAnswer, b: RoomAnswer): number => (a.temperature ?? 0) - (b.temperature ?? 0);
  const degrees = ({ temperature }: RoomAnswer): string => amount(temperature, '°C');
  return [
    staleAir('poor'),
    staleAir('stuffy'),
    { kind: 'cold', rooms: having('cold').sort(coldestFirst), figure: degrees },
    { kind: 'hot', rooms: having('hot').sort(coldestFirst).reverse(), figure: degrees },
    { kind: 'stuck', rooms: having('stuck') },
    { kind: 'unknown', rooms: having('unknown') },
  ];
}

/** Names and links every room that needs someone. While the gateway is lost, only a fire is still known. */
export function Problems({ rooms, isLost }: { rooms: RoomAnswer[]; isLost: boolean }): VNode | null {
  const [showsAllAlarms, setShowsAllAlarms] = useState(false);
  const fire: Problem = { kind: 'fire', rooms: rooms.filter(isOnFire), message: t('fireInput') };
  const alarms = [...roomsByAlarm(rooms)].map(
    ([message, rooms]): Problem => ({ kind: 'alarm', rooms, message }),
  );
  const troubles = isLost ? [] : troublesOf(rooms);
  if ([fire, ...alarms, ...troubles].every((problem) => problem.rooms.length === 0)) {
    if (isLost) return null;
    return (
      <p class="notice fresh">
        <Icon kind="fresh" />
        {t('noProblems')}
      </p>
    );
  }
  const entry = ({ kind, rooms: touched, message, figure }: Problem): VNode | false =>
    touched.length > 0 && (
      <li key={message ?? kind} class={`notice ${kind}`}>
        <Icon kind={kind} />
        <div>
          <strong>{VERDICTS[kind].word}</strong>{' '}
          <RoomLinks
            rooms={touched}
            figure={figure}
            isEveryRoom={!!message && touched.length === rooms.length}
          />
          {message && <p>{unbroken(message)}</p>}
        </div>
      </li>
    );
  const shownAlarms =
    showsAllAlarms || alarms.length <= MAX_ALARMS + 1 ? alarms : alarms.slice(0, MAX_ALARMS);
  return (
    <ul class="problems" aria-label={t('problems')}>
      {entry(fire)}
      {shownAlarms.map(entry)}
      {shownAlarms.length < alarms.length && (
        <li class="notice alarm">
          <Icon kind="alarm" />
          <button type="button" class="link" onClick={() => setShowsAllAlarms(true)}>
            {t('moreAlarms', { count: alarms.length - shownAlarms.length })}
          </button>
        </li>
      )}
      {troubles.map(entry)}
    </ul>
  );
}

interface RoomLinksProps<Room> {
  rooms: Room[];
  figure?: ((room: Room) => string) | undefined;
  isEveryRoom?: boolean;
}

export function RoomLinks<Room extends Pick<RoomAnswer, 'name' | 'label'>>({
  rooms,
  figure,
  isEveryRoom,
}: RoomLinksProps<Room>): VNode {
  const [showsAll, setShowsAll] = useState(false);
  if (isEveryRoom && rooms.length > MAX_LINKS) return <span>{t('everyRoom')}</span>;
  const shown = showsAll || rooms.length <= MAX_LINKS + 1 ? rooms : rooms.slice(0, MAX_LINKS);
  return (
    <span class="room-links">
      {shown.map((room) => (
        <span key={room.name}>
          <a href={linkTo('room', room.name)}>{room.label}</a> {figure?.(room)}
        </span>
      ))}
      {shown.length < rooms.length && (
        <button type="button" class="link" onClick={() => setShowsAll(true)}>
          {t('showMore', { count: rooms.length - shown.length })}
        </button>
      )}
    </span>
  );
}
