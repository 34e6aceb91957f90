import { useHash } from './address.ts';

export type View = 'rooms' | 'room' | 'display' | 'engineers' | 'alarms' | 'evidence' | 'settings';

export interface PageRoute {
  view: View;
  room?: string;
}

export function linkTo(view: View, room?: string): string {
  return room === undefined ? `#${view}` : `#${view}?${new URLSearchParams({ room })}`;
}

export function useRoute(): PageRoute {
  const [hash] = useHash();
  const [view, query] = hash.slice(1).split('?');
  const room = new URLSearchParams(query).get('room') ?? undefined;
  if (view === 'evidence') return { view };
  if (view === 'engineers' || (room !== undefined && (view === 'room' || view === 'display')))
    return { view, room };
  return { view: view === 'alarms' || view === 'settings' ? view : 'rooms' };
}
