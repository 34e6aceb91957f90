import { Subject } from 'rxjs';
import { virtualRelay } from '../../../src/actuators/relay.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { pinOf } from '../../../src/fleet/signatures.ts';
import { openVirtualGateway } from '../../../src/simulation/virtual-gateway.ts';
import { every, MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { key } from '../fleet/rig.ts';

export const MONDAY_NOON_MS = Date.parse('2027-01-11T12:00Z');

/** A room is `{ kw, heating, ...options }`. */
export function siteOf(heatBudget, rooms) {
  const described = Object.entries(rooms).map(([name, { kw, heating, ...options }]) => [
    name,
    {
      sensors: { wall: { driver: 'mqtt', topic: name, medianOf: 1 } },
      heating: { driver: 'simulated', powerKw: kw, ...heating },
      ...options,
    },
  ]);
  const site = { timezone: 'UTC', heatBudget, fleet: { keys: [pinOf(key)] } };
  return parseSite(JSON.stringify({ ...site, rooms: Object.fromEntries(described) }), 'site');
}

/** A real gateway. Each minute its sensors report `temperatures`, and are silent for a room that has none. */
export async function startRooms(heatBudget, rooms, temperatures, options = {}) {
  const { clock = new VirtualClock(MONDAY_NOON_MS), onSwitch } = options;
  const feeds = new Map();
  const relays = {};
  const switches = [];
  const on = () => Object.keys(relays).filter((name) => relays[name].isOn());
  const meter = { kw: 0, peakKw: 0 };
  const devices = {
    sensor: (room) => feeds.set(room, new Subject()).get(room),
    relay(room) {
      relays[room] = virtualRelay((isOn) => {
        const kw = isOn ? rooms[room].kw : -rooms[room].kw;
        meter.kw += kw;
        meter.peakKw = Math.max(meter.peakKw, meter.kw);
        switches.push({ room, isOn, minute: clock.monotonicMs() / MINUTE_MS });
        onSwitch?.(kw);
      });
      return relays[room];
    },
  };
  const gateway = await openVirtualGateway(siteOf(heatBudget, rooms), clock, devices);
  let minute = 0;
  const report = () => {
    minute += 1;
    // A reading that never moves would be taken for a frozen sensor.
    for (const [room, celsius] of Object.entries(temperatures))
      if (celsius !== undefined) feeds.get(room).next({ temperature: celsius + (minute % 2) / 5 });
  };
  gateway.start();
  report();
  every(clock, MINUTE_MS, report);
  const run = (minutes) => clock.advance(minutes * MINUTE_MS);
  const alarms = (room) => gateway.stateOf(room).alarms.map(({ code }) => code);
  const minutesOn = (room) => gateway.room(room).outputs.heater.onMs / MINUTE_MS;
  return { gateway, clock, relays, switches, meter, on, run, alarms, minutesOn };
}
