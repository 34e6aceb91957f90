import type { VNode } from 'preact';
import type { RoomAnswer, RoomsAnswer } from '../answers.ts';
import { AirBadge, Overrides, RoomNow } from './room-parts.tsx';
import { linkTo } from './route.ts';
import { amount, timeText } from './words.ts';

function summaryOf({ rooms, outdoor, awayUntil, timezone }: RoomsAnswer): string {
  const count = (label: string, test: (room: RoomAnswer) => boolean): string | false =>
    rooms.some(test) && `${rooms.filter(test).length} ${label}`;
  const weather = [
    outdoor.temperature !== null && amount(outdoor.temperature, '°C'),
    outdoor.wind !== null && `wind ${amount(outdoor.wind, 'm/s')}`,
    outdoor.rain && 'rain',
  ].filter(Boolean);
  return [
    count('fresh', ({ air }) => air === 'fresh'),
    count('stuffy', ({ air }) => air === 'stuffy' || air === 'poor'),
    count('with no reading', ({ air }) => air === 'unknown'),
    count('with an alarm', ({ alarms }) => alarms.length > 0),
    weather.length > 0 && `Outdoors ${weather.join(', ')}`,
    awayUntil && `Away until ${timeText(awayUntil, timezone, 'moment')}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function Overview({ site }: { site: RoomsAnswer }): VNode {
  return (
    <>
      <div class="title">
        <h1>Rooms</h1>
        <p class="muted">{summaryOf(site)}</p>
      </div>
      <div class="rooms">
        {site.rooms.map((room) => (
          <article class="card" key={room.name}>
            <div class="title">
              <h2>
                <a href={linkTo('room', room.name)}>{room.name}</a>
              </h2>
              <AirBadge room={room} />
            </div>
            <RoomNow room={room} site={site} />
            <Overrides room={room} site={site} />
          </article>
        ))}
      </div>
    </>
  );
}
