import { messageOf } from '../../common/errors.ts';
import { announcedTopics } from '../../hub/home-assistant/announcements.ts';
import type { Extension, Start } from './extension.ts';

const loadDiscovery = () => import('../../hub/home-assistant/discovery.ts');

/** Loads nothing more, and touches no topic, unless devices are left from when discovery was on. */
const removeLeftovers: Start = (host) => {
  const { store } = host.gateway;
  let stop: (() => void) | undefined;
  let isClosed = false;
  const look = (): void => {
    if (announcedTopics(store).length === 0) return;
    loadDiscovery()
      .then(({ startDiscovery }) => {
        if (!isClosed) stop = startDiscovery(false, host);
      })
      .catch((error: unknown) => host.log.warn(`Rooms stay in Home Assistant: ${messageOf(error)}`));
  };
  look();
  store.onLateLoad(look);
  return () => {
    isClosed = true;
    stop?.();
  };
};

export const homeAssistant: Extension = {
  partOf: (site) => site.homeAssistant ?? false,
  async load({ homeAssistant: options }) {
    if (!options) return removeLeftovers;
    const { startDiscovery } = await loadDiscovery();
    return (host) => startDiscovery(options, host);
  },
};
