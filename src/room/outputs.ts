import type { SlowRelayOptions } from '../actuators/options.ts';
import { SlowRelay } from '../actuators/slow-relay.ts';
import { Window } from '../actuators/window.ts';
import type { RoomOptions } from '../config/site.ts';
import type { Cell } from '../store/store.ts';
import type { Surroundings } from './surroundings.ts';

/** What a room can drive. A manual window is not among them. */
export interface Outputs {
  window: Window | undefined;
  heater: SlowRelay | undefined;
  fan: SlowRelay | undefined;
}

/** Switches the relays off as it builds. */
export function buildOutputs(room: string, options: RoomOptions, surroundings: Surroundings): Outputs {
  const { devices, clock, store, building } = surroundings;
  const slowRelay = (
    role: 'heat' | 'fan',
    relayOptions: SlowRelayOptions,
    onSwitch?: (on: boolean) => void,
  ): SlowRelay =>
    new SlowRelay({
      ...relayOptions,
      relay: devices.relay(room, role),
      clock,
      saved: store.cell(`${role}/${room}`),
      onSwitch,
    });
  return {
    window: buildWindow(room, options, surroundings),
    heater: options.heating && slowRelay('heat', options.heating, (on) => building.noteHeating(room, on)),
    fan: options.fan && slowRelay('fan', options.fan),
  };
}

function buildWindow(
  room: string,
  { window }: RoomOptions,
  { devices, clock, store }: Surroundings,
): Window | undefined {
  if (!window || window.driver === 'manual') return undefined;
  return new Window({
    ...window,
    relays: { open: devices.relay(room, 'open'), close: devices.relay(room, 'close') },
    clock,
    // By pins and not by room, since the position belongs to the motor whatever the room is called.
    saved:
      window.driver === 'gpio' ? store.cell(`window/${window.open}-${window.close}`) : alwaysShutAtStart(),
  });
}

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
