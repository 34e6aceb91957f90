import { useEffect, useState } from 'preact/hooks';

export type View = 'rooms' | 'room' | 'display' | 'engineers' | 'alarms' | 'evidence' | 'settings';

export interface PageRoute {
  view: View;
  room?: string;
}

export function linkTo(view: View, room?: string): string {
  return room === undefined ? `#${view}` : `#${view}?${new URLSearchParams({ room })}`;
}

function presentRoute(): PageRoute {
  const [view, query] = location.hash.slice(1).split('?');
  const room = new URLSearchParams(query).get('room') ?? undefined;
  if (view === 'evidence') return { view };
  if (view === 'engineers' || (room !== undefined && (view === 'room' || view === 'display')))
    return { view, room };
  return { view: view === 'alarms' || view === 'settings' ? view : 'rooms' };
}

export function useRoute(): PageRoute {
  const [route, setRoute] = useState(presentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(presentRoute());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}
