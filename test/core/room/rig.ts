import { Subject } from 'rxjs';
import { virtualLevel } from '../../../src/actuators/level-output.ts';
import { virtualRelay } from '../../../src/actuators/relay.ts';
import { silentLog } from '../../../src/common/log.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { sampleReader } from '../../../src/drivers/mqtt/payload.ts';
import { Gateway } from '../../../src/gateway/gateway.ts';
import { wordedCycle } from '../../../src/history/cycle-record.ts';
import { VolatileStorage } from '../../../src/store/volatile-storage.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

export const MONDAY_NOON_MS = Date.parse('2027-01-11T12:00Z');
export const FRESH = { co2: 450, temperature: 22 };
export const STUFFY = { co2: 1800, temperature: 22 };
export const CALM = { temperature: 12, wind: 2, rain: false };

const fields = { fire: 'fire', armed: 'armed' };
export const ROOM = {
  sensors: { wall: { driver: 'mqtt', topic: 'wall' } },
  window: { driver: 'gpio', open: 17, close: 27, travelSeconds: 30, activeLow: true },
  heating: { driver: 'gpio', pin: 22, activeLow: true },
};
export const SHUT_IN_RAIN = { window: { ...ROOM.window, rainGap: 0 } };
export const OUTDOOR = { sensors: { roof: { driver: 'mqtt', topic: 'roof', fields } } };

/** Like real air it never reads the same for long, which would mark its sensor as stuck. */
export function lively({ co2, temperature }) {
  let readings = 0;
  return {
    get co2() {
      readings += 1;
      return co2 + 40 * (readings % 2);
    },
    get temperature() {
      return temperature + 0.2 * (readings % 2);
    },
  };
}

export const input = (name, pin = 5) => ({
  driver: 'gpio',
  pin,
  input: name,
  activeLow: false,
  staleSeconds: 86_400,
});

function siteWith({ room = {}, site = {} }) {
  const json = { timezone: 'UTC', ...site, rooms: { b12: { ...ROOM, ...room }, ...site.rooms } };
  return parseSite(JSON.stringify(json), 'site');
}

/** A real gateway in virtual time, with one room, `b12`. Sensors are fed by topic, and inputs by name. */
export async function startGateway({
  room = {},
  site = {},
  disk = undefined,
  wallMs = MONDAY_NOON_MS,
  run = 'test',
  relay = undefined,
  ownDevices = undefined,
  lockNotes = undefined,
  log = silentLog,
  before = undefined,
} = {}) {
  const clock = new VirtualClock(wallMs);
  const feeds = new Map();
  const boiler = virtualRelay();
  const relays = { boiler };
  const switches = [];
  /** Every room's, as `[seconds, output, level]`. */
  const timeline = [];
  const note = (output, level) => timeline.push([clock.monotonicMs() / 1000, output, level]);
  const cycles = [];
  const devices = {
    sensor(_, options) {
      const samples = new Subject();
      if (options.driver === 'gpio')
        feeds.set(options.input, (level) => samples.next({ [options.input]: level }));
      else feeds.set(options.topic, (json) => samples.next(sampleReader(options.fields)(json)));
      return samples;
    },
    level(name, role, options) {
      const output = `${name} ${options.name ?? role}`;
      return { ...virtualLevel((level) => note(output, level)), release: () => note(output, 'stop') };
    },
    relay(name, role, options) {
      const relay = virtualRelay((on) => {
        note([name, options.name, role].filter(Boolean).join(' '), Number(on));
        if (name === 'b12') switches.push(`${role} ${on ? 'on' : 'off'}`);
      });
      if (name === 'b12') relays[role] = relay;
      return relay;
    },
    ...(relay && { relay }),
    boilerRelay: () => boiler,
    airUnitRelay: (unit, role) => virtualRelay((on) => note(`${unit} ${role}`, Number(on))),
    airUnitLevel: (unit) => virtualLevel((level) => note(`${unit} airUnit`, level)),
    ...ownDevices,
    lockNotes,
  };
  const storage = disk?.mount() ?? new VolatileStorage();
  const parts = {
    site: siteWith({ room, site }),
    siteBefore: before && siteWith(before),
    clock,
    storage,
    devices,
    log,
    run,
  };
  const gateway = await Gateway.open(parts);
  gateway.onCycle((cycle) => cycles.push(wordedCycle(cycle).rooms[0]));
  gateway.start();

  const send = (messages) => {
    for (const [topic, message] of Object.entries(messages)) feeds.get(topic)(message);
    return gateway.states.b12;
  };
  return {
    gateway,
    clock,
    relays,
    switches,
    timeline,
    cycles,
    send,
    reload: (changes) => gateway.reload(siteWith(changes)),
    state: () => gateway.states.b12,
    alarms: () => gateway.stateOf('b12').alarms.map(({ code }) => code),
    command: (command) => gateway.commandFromJson('b12', command, 'a test'),
    /** Sends messages twice, as a room believes a sudden change only when a second reading agrees. */
    async confirm(messages) {
      send(messages);
      await clock.advance(2000);
      return send(messages);
    },
    /** Sends the same messages each minute. */
    async run(minutes, messages = {}) {
      for (let minute = 0; minute < minutes; minute += 1) {
        send(messages);
        await clock.advance(MINUTE_MS);
      }
      return gateway.states.b12;
    },
  };
}
