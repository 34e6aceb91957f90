import { isDeepStrictEqual } from 'node:util';
import type { HubParts } from './hub.ts';

/** Clears what the broker retains of rooms that have left the site file, even during a stop or an outage. */
export function clearGoneRooms({ gateway, broker, topics }: HubParts): void {
  const retained = gateway.store.cell<string[]>('retained-rooms');
  const clear = (): void => {
    const { roomNames } = gateway;
    const gone = (retained.get() ?? []).filter((room) => !Object.hasOwn(gateway.site.rooms, room));
    if (!isDeepStrictEqual(retained.get(), [...roomNames, ...gone])) retained.set([...roomNames, ...gone]);
    for (const room of gone) {
      const clearings = (['state', 'learned'] as const).map((kind) =>
        broker.deliver({ topic: topics.room(room, kind), payload: '', retain: true }),
      );
      const forget = (): void => {
        if (!gateway.stateOf(room)) retained.set(retained.get()?.filter((other) => other !== room) ?? []);
      };
      // A failure is tried again at the next connection.
      Promise.all(clearings).then(forget, () => {});
    }
  };
  gateway.onSiteChange(clear);
  broker.onLink(clear);
}
