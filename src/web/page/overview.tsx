import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { RoomAnswer, RoomsAnswer } from '../answers.ts';
import { useAddress } from './address.ts';
import { AwayNotice, GroupControls } from './group-controls.tsx';
import { Problems, roomsByAlarm } from './problems.tsx';
import { linkTo } from './route.ts';
import { t } from './translate.ts';
import { Badges, verdictsOf } from './verdicts.tsx';
import { adviceText, amount, windowsText } from './words.ts';

/** A list this short fits on one screen. */
const MAX_ROOMS_WITHOUT_SEARCH = 6;

let leftAtScrollY = 0;

/** A browser restores the scroll position before the rooms have come, when there is nothing to scroll. */
function useKeptScroll(): void {
  useLayoutEffect(() => {
    scrollTo(0, history.state?.wasListed ? leftAtScrollY : 0);
    return () => {
      leftAtScrollY = scrollY;
    };
  }, []);
  // The mark tells a return by Back from a new visit by a link, which starts at the problems.
  useLayoutEffect(() => {
    if (!history.state?.wasListed) history.replaceState({ wasListed: true }, '');
  });
}

/** People type neither capitals nor accents into a search. */
function folded(text: string): string {
  return text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
}

function isFound({ name, label, groups }: RoomAnswer, search: string): boolean {
  const text = folded([name, label, ...groups].join(' '));
  return folded(search)
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function weatherText({ temperature, wind, rain }: RoomsAnswer['outdoor']): string {
  return [
    temperature !== null && t('outdoors', { temperature: amount(temperature, '°C') }),
    wind !== null && t('wind', { speed: amount(wind, 'm/s') }),
    rain && t('rain'),
  ]
    .filter(Boolean)
    .join(' · ');
}

interface OverviewProps {
  site: RoomsAnswer;
  isLost: boolean;
  onChange(): void;
}

export function Overview({ site, isLost, onChange }: OverviewProps): VNode {
  useKeptScroll();
  const { query, replace } = useAddress();
  const search = query.get('search') ?? '';
  const groups = [...new Set(site.rooms.flatMap((room) => room.groups))];
  const group = groups.find((each) => each === query.get('group'));
  const members = site.rooms.filter((room) => group === undefined || room.groups.includes(group));
  const found = members.filter((room) => isFound(room, search));
  // An alarm that every room has is the gateway's, and marks no room out.
  const alarmed = new Set(
    [...roomsByAlarm(site.rooms).values()].flatMap((rooms) =>
      rooms.length < site.rooms.length || rooms.length === 1 ? rooms : [],
    ),
  );
  return (
    <>
      <div class="title">
        <h1>{t('rooms')}</h1>
        <p class="muted">{weatherText(site.outdoor)}</p>
      </div>
      <Problems rooms={site.rooms} isLost={isLost} />
      <AwayNotice site={site} onChange={onChange} />
      <div class="filters">
        {(site.rooms.length > MAX_ROOMS_WITHOUT_SEARCH || search) && (
          <input
            type="search"
            aria-label={t('findARoom')}
            placeholder={t('findARoom')}
            value={search}
            onInput={({ currentTarget }) => replace({ search: currentTarget.value || undefined })}
          />
        )}
        {groups.length > 0 && (
          <select
            aria-label={t('group')}
            value={group ?? ''}
            onChange={({ currentTarget }) => replace({ group: currentTarget.value || undefined })}
          >
            <option value="">{t('allRooms')}</option>
            {groups.map((each) => (
              <option key={each} value={each}>
                {each}
              </option>
            ))}
          </select>
        )}
      </div>
      {/* Beside the results of a search, it would seem to command only those. */}
      {site.takesCommands && !search && (
        <GroupControls key={group} site={site} group={group} rooms={members} onChange={onChange} />
      )}
      {found.length === 0 && <p role="status">{t('noMatch', { search })}</p>}
      <ul class="rooms" aria-label={t('rooms')}>
        {found.map((room) => (
          <Row key={room.name} room={room} hasAlarm={alarmed.has(room)} />
        ))}
      </ul>
    </>
  );
}

function Row({ room, hasAlarm }: { room: RoomAnswer; hasAlarm: boolean }): VNode {
  const [verdict] = verdictsOf(room);
  const isWell = ['fresh', 'comfortable', 'warm'].includes(verdict);
  const notes = [
    room.co2 !== null && amount(room.co2, 'ppm'),
    room.temperature !== null && amount(room.temperature, '°C', 1),
    room.advice?.action === 'open' ? adviceText(room) : windowsText(room),
    room.locked && t('locked'),
    room.mode === 'override' && t('setByHand'),
    room.awayUntil ? t('away') : !room.isInUse && t('notInUse'),
  ].filter((note) => note && !room.stale);
  return (
    <li>
      <a href={linkTo('room', room.name)}>{room.label}</a>
      <Badges kinds={[hasAlarm && isWell ? 'alarm' : verdict]} />
      <p class="notes">
        {notes.map((note) => (
          <span key={note}>{note}</span>
        ))}
      </p>
    </li>
  );
}
