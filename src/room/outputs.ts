import { Heater } from '../actuators/heater.ts';
import { Window } from '../actuators/window.ts';
import type { RoomOptions } from '../config/site.ts';
import type { Cell } from '../store/store.ts';
import type { Surroundings } from './surroundings.ts';

/** A simulated window starts shut in every run, so there is nothing to remember. */
function alwaysShutAtStart(): Cell<number | null> {
  let position: number | null = 0;
  return {
    get: () => position,
    set(value) {
      position = value;
    },
    commit: () => Promise.resolve(),
  };
}

/** Switches the relays off as it builds. */
export function buildWindow(
  room: string,
  { window }: RoomOptions,
  { devices, clock, store }: Surroundings,
): Window | undefined {
  if (!window) return undefined;
  return new Window({
    ...window,
    relays: { open: devices.relay(room, 'open'), close: devices.relay(room, 'close') },
    clock,
    // By pins and not by room, since the position belongs to the motor whatever the room is called.
    saved:
      window.driver === 'gpio' ? store.cell(`window/${window.open}-${window.close}`) : alwaysShutAtStart(),
  });
}

export function buildHeater(
  room: string,
  { heating }: RoomOptions,
  { devices, clock, store }: Surroundings,
): Heater | undefined {
  if (!heating) return undefined;
  return new Heater({
    ...heating,
    relay: devices.relay(room, 'heat'),
    clock,
    saved: store.cell(`heater/${room}`),
  });
}
