import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import type { RoomAnswer, RoomsAnswer } from '../answers.ts';
import { AwayNotice, GroupControls } from './group-controls.tsx';
import { Problems, roomsByAlarm } from './problems.tsx';
import { linkTo } from './route.ts';
import { Badges, verdictsOf } from './verdicts.tsx';
import { adviceText, amount, windowsText } from './words.ts';

/** A list this short fits on one screen. */
const MAX_ROOMS_WITHOUT_SEARCH = 6;

interface Filter {
  search: string;
  group: string;
}

let leftAtScrollY = 0;

/** A browser restores the scroll position before the rooms have come, when there is nothing to scroll. */
function useKeptScroll(): void {
  useLayoutEffect(() => {
    scrollTo(0, history.state?.wasListed ? leftAtScrollY : 0);
    history.replaceState({ wasListed: true }, '');
    return () => {
      leftAtScrollY = scrollY;
    };
  }, []);
}

function filterInAddress(): Filter {
  const query = new URLSearchParams(location.hash.split('?')[1]);
  return { search: query.get('search') ?? '', group: query.get('group') ?? '' };
}

/** The filter is in the address, so that Back and a bookmark keep it. */
function useFilter(): [Filter, (change: Partial<Filter>) => void] {
  const [filter, setFilter] = useState(filterInAddress);
  useEffect(() => {
    const follow = (): void => {
      if (!/^(#rooms|$)/.test(location.hash)) return;
      setFilter(filterInAddress());
      history.replaceState({ wasListed: true }, '');
    };
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const change = (changed: Partial<Filter>): void => {
    const next = { ...filter, ...changed };
    const query = new URLSearchParams(Object.entries(next).filter(([, value]) => value));
    history.replaceState(history.state, '', `#rooms?${query}`.replace(/\?$/, ''));
    setFilter(next);
  };
  return [filter, change];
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
    temperature !== null && `Outdoors ${amount(temperature, '°C')}`,
    wind !== null && `Wind ${amount(wind, 'm/s')}`,
    rain && 'Rain',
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
  const [filter, setFilter] = useFilter();
  const groups = [...new Set(site.rooms.flatMap((room) => room.groups))];
  const group = groups.find((each) => each === filter.group);
  const members = site.rooms.filter((room) => group === undefined || room.groups.includes(group));
  const found = members.filter((room) => isFound(room, filter.search));
  // An alarm that every room has is the gateway's, and marks no room out.
  const alarmed = new Set(
    [...roomsByAlarm(site.rooms).values()].flatMap((rooms) =>
      rooms.length < site.rooms.length || rooms.length === 1 ? rooms : [],
    ),
  );
  return (
    <>
      <div class="title">
        <h1>Rooms</h1>
        <p class="muted">{weatherText(site.outdoor)}</p>
      </div>
      <Problems rooms={site.rooms} isLost={isLost} />
      <AwayNotice site={site} onChange={onChange} />
      <div class="filters">
        {(site.rooms.length > MAX_ROOMS_WITHOUT_SEARCH || filter.search) && (
          <input
            type="search"
            aria-label="Find a room"
            placeholder="Find a room"
            value={filter.search}
            onInput={({ currentTarget }) => setFilter({ search: currentTarget.value })}
          />
        )}
        {groups.length > 0 && (
          <select
            aria-label="Group"
            value={group ?? ''}
            onChange={({ currentTarget }) => setFilter({ group: currentTarget.value })}
          >
            <option value="">All rooms</option>
            {groups.map((each) => (
              <option key={each} value={each}>
                {each}
              </option>
            ))}
          </select>
        )}
      </div>
      {/* Beside the results of a search, it would seem to command only those. */}
      {site.takesCommands && !filter.search && (
        <GroupControls key={group} site={site} group={group} rooms={members} onChange={onChange} />
      )}
      {found.length === 0 && <p role="status">No room matches “{filter.search}”.</p>}
      <ul class="rooms" aria-label="Rooms">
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
    room.locked && 'Locked',
    room.mode === 'override' && 'Set by hand',
    room.awayUntil ? 'Away' : !room.isInUse && 'Not in use',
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
