import type { VNode } from 'preact';
import type { PaneAnswer, RoomAnswer, RoomsAnswer } from '../answers.ts';
import { t } from './translate.ts';
import { Icon } from './verdicts.tsx';
import {
  adviceText,
  amount,
  levelText,
  openingText,
  shadeText,
  timeText,
  UNKNOWN,
  unbroken,
} from './words.ts';

export interface RoomProps {
  room: RoomAnswer;
  site: RoomsAnswer;
}

type Fact = [name: string, value: string | false, ...notes: (string | false | null)[]];

export function Facts({ kind, facts }: { kind: string; facts: Fact[] }): VNode {
  return (
    <dl class={kind}>
      {facts.map(
        ([name, value, ...notes]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
              {notes.map(
                (note) =>
                  note && (
                    <dd key={note} class="muted">
                      {note}
                    </dd>
                  ),
              )}
            </div>
          ),
      )}
    </dl>
  );
}

const WINDOW_WORDS = { positionText: openingText, open: t('opening'), close: t('closing') };
const SHADE_WORDS = { positionText: shadeText, open: t('goingDown'), close: t('goingUp') };

/** Gives where a window or a shade is, and beside that where it was sent, unless it is known to be there. */
function paneFact(name: string, pane: PaneAnswer, words: typeof WINDOW_WORDS): Fact {
  const { position, target, direction, isStuck } = pane;
  const isThere = position !== null && !direction && !isStuck;
  return [
    name,
    position === null ? t('notKnown') : words.positionText(position),
    isStuck ? t('stuck') : direction && words[direction],
    !isThere && target !== null && t('target', { position: words.positionText(target) }),
  ];
}

/** Readings, outputs, reason and alarms. Of a room that is not heard from, it shows none as if they were true. */
export function RoomNow({ room, site }: RoomProps): VNode {
  const { co2, temperature, windows, shades, heating, fan, airUnit, bypass, advice, alarms, stale } = room;
  const facts: Fact[] = [
    ['CO₂', amount(co2, 'ppm')],
    [t('temperature'), amount(temperature, '°C', 1)],
    [t('window'), Boolean(advice) && t('byHand')],
    ...windows.map((pane) =>
      paneFact(windows.length > 1 ? t('namedWindow', { name: pane.name }) : t('window'), pane, WINDOW_WORDS),
    ),
    [t('heating'), heating !== null && levelText(heating)],
    [t('fan'), fan !== null && airUnit === undefined && levelText(fan)],
    [t('airUnit'), airUnit !== undefined && levelText(airUnit), bypass === true && t('bypassOpen')],
    ...shades.map((pane) => paneFact(t('shade'), pane, SHADE_WORDS)),
  ];
  return (
    <>
      <Facts kind="figures" facts={stale ? facts.map(([name, value]) => [name, value && UNKNOWN]) : facts} />
      {adviceText(room) && <p class="advice">{adviceText(room)}</p>}
      {alarms.map(({ message }) => (
        <p class="notice alarm" key={message}>
          <Icon kind="alarm" />
          <span>
            <strong>{t('alarmLead')}</strong> {message}
          </span>
        </p>
      ))}
      <p class="reason">
        {stale
          ? t('roomLastHeard', { time: timeText(room.time, site.timezone, 'moment') })
          : unbroken(room.reason)}
      </p>
    </>
  );
}
