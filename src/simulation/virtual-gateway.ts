import { silentLog } from '../common/log.ts';
import type { Site } from '../config/site.ts';
import { Gateway } from '../gateway/gateway.ts';
import type { Devices } from '../room/devices.ts';
import type { RoomState } from '../room/room-state.ts';
import type { Snapshot } from '../store/storage.ts';
import { VolatileStorage } from '../store/volatile-storage.ts';
import type { Clock } from '../time/clock.ts';

/** The real gateway, opening nothing and storing nothing. It is not yet started. */
export function openVirtualGateway(
  site: Site,
  clock: Clock,
  devices: Devices,
  saved: Snapshot['state'] = [],
): Promise<Gateway> {
  return Gateway.open({
    site,
    clock,
    devices,
    storage: new VolatileStorage(0, saved),
    log: silentLog,
    run: 'virtual',
    keepsHistory: false,
  });
}

/** Hears each change of a window's commanded position. Windows start shut. */
export function onWindowMove(gateway: Gateway, listener: (room: string, state: RoomState) => void): void {
  const openings = new Map<string, number>();
  gateway.onState((room, state) => {
    if (state.window === null || state.window === (openings.get(room) ?? 0)) return;
    openings.set(room, state.window);
    listener(room, state);
  });
}
