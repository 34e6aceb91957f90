import type { VNode } from 'preact';
import { preferencesText } from '../../language/english-preferences.ts';
import { MINUTE_MS } from '../../time/clock.ts';
import type { RoomAnswer, RoomsAnswer } from '../answers.ts';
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

/** Each has a shape and a word, so that its colour only repeats them. */
export const AIRS = {
  fresh: { word: 'Fresh', shape: 'M12 2a10 10 0 1 0 .01 0zM7.5 12.5l3 3 6-6.5' },
  stuffy: { word: 'Stuffy', shape: 'M12 3 22 20.5H2zM12 10v4.5M12 17.5v.01' },
  poor: { word: 'Very stuffy', shape: 'M8 2h8l6 6v8l-6 6H8l-6-6V8zM12 7v6M12 17v.01' },
  unknown: { word: 'No reading', shape: 'M4 4h16v16H4zM9.5 9.5a2.5 2.5 0 1 1 2.5 2.5v1M12 16.5v.01' },
};

export function Icon({ air }: { air: RoomAnswer['air'] }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={AIRS[air].shape} />
    </svg>
  );
}

export function AirBadge({ room: { air } }: { room: RoomAnswer }): VNode {
  return (
    <span class={`badge ${air}`}>
      <Icon air={air} />
      {AIRS[air].word}
    </span>
  );
}

export function Facts({ kind, facts }: { kind: string; facts: [string, string | false][] }): VNode {
  return (
    <dl class={kind}>
      {facts.map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Lists what people have asked of the room, and when each override ends. */
export function Overrides({ room, site }: RoomProps): VNode {
  const until = (time: string): string => {
    const minutes = Math.max(0, Math.ceil((Date.parse(time) - Date.parse(site.time)) / MINUTE_MS));
    const left = minutes < 120 ? amount(minutes, 'min') : amount(minutes / 60, 'h');
    return `until ${timeText(time, site.timezone, 'clock')} (${left} left)`;
  };
  const { overrideUntil, heatUntil, quietUntil, shadeUntil, boostUntil } = room;
  const overrides = [
    room.locked && 'Locked for service',
    overrideUntil && `Window set by hand ${until(overrideUntil)}`,
    shadeUntil && `Shade set by hand ${until(shadeUntil)}`,
    boostUntil && `Boost ${until(boostUntil)}`,
    heatUntil && `Heating to ${amount(room.heatToC, '°C', 1)} ${until(heatUntil)}`,
    quietUntil ? `Quiet ${until(quietUntil)}` : room.quiet && 'Quiet hours',
    room.preferences && preferencesText(room.preferences),
  ];
  return (
    <ul class="overrides">{overrides.map((text) => text && !room.stale && <li key={text}>{text}</li>)}</ul>
  );
}

/** Readings, outputs, reason and alarms. Of a room that is not heard from, it shows none as if they were true. */
export function RoomNow({ room, site }: RoomProps): VNode {
  const { co2, temperature, window, heating, fan, shade, airUnit, bypass, advice, alarms, stale } = room;
  const ifKnown = (text: string | false): string | false => text && (stale ? UNKNOWN : text);
  const windowText = advice ? 'By hand' : window !== null && openingText(window);
  return (
    <>
      <Facts
        kind="figures"
        facts={[
          ['CO₂', ifKnown(amount(co2, 'ppm'))],
          ['Temperature', ifKnown(amount(temperature, '°C', 1))],
          ['Window', ifKnown(windowText)],
          ['Heating', ifKnown(heating !== null && levelText(heating))],
          ['Fan', ifKnown(fan !== null && airUnit === undefined && levelText(fan))],
          ['Air unit', ifKnown(airUnit !== undefined && `${levelText(airUnit)}${bypass ? ', bypass' : ''}`)],
          ['Shade', ifKnown(shade !== undefined && shadeText(shade))],
        ]}
      />
      {adviceText(room) && <p class="advice">{adviceText(room)}</p>}
      <p class="reason">
        {stale ? `Last heard ${timeText(room.time, site.timezone, 'moment')}.` : unbroken(room.reason)}
      </p>
      {alarms.map(({ message }) => (
        <p class="notice poor" key={message}>
          <Icon air="poor" />
          <span>
            <strong>Alarm.</strong> {message}
          </span>
        </p>
      ))}
    </>
  );
}
