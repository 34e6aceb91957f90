import { Observable } from 'rxjs';
import { virtualRelay } from '../../../src/actuators/relay.ts';
import { clamp } from '../../../src/common/numbers.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { sampleReader } from '../../../src/drivers/mqtt/payload.ts';
import { Gateway } from '../../../src/gateway/gateway.ts';
import { reasonText } from '../../../src/language/render.ts';
import { RoomModel } from '../../../src/simulation/room-model.ts';
import { MemoryStorage } from '../../../src/store/memory-storage.ts';
import { VolatileStorage } from '../../../src/store/volatile-storage.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { ProcessClock } from '../process-clock.ts';
import { drawRoom } from './draw.ts';
import { RoomRules } from './rules.ts';

const TRAVEL_MS = 30_000;
const SENSOR_LAG_MINUTES = 2.5;

function siteFor({ physics, schedule, window, sensors }, windMetresPerSecond = 10) {
  const mqtt = (topic) => ({ driver: 'mqtt', topic });
  const { kind, nightCooling } = window;
  const windows = {
    motor: { driver: 'gpio', open: 17, close: 27, travelSeconds: 30, activeLow: true, kind, nightCooling },
    single: { driver: 'gpio-single', pin: 17, activeLow: true, kind },
    manual: { driver: 'manual', kind },
  };
  const room = {
    volumeM3: physics.volumeM3,
    schedule,
    sensors: {
      wall: mqtt('wall'),
      probe: sensors.hasProbe ? mqtt('probe') : undefined,
      contact: sensors.hasContact ? mqtt('contact') : undefined,
    },
    window: windows[window.drive],
    heating: { driver: 'gpio', pin: 22, activeLow: true },
  };
  const outdoor = sensors.hasOutdoor ? { sensors: { roof: mqtt('roof') } } : undefined;
  return parseSite(
    JSON.stringify({ timezone: 'UTC', safety: { windMetresPerSecond }, outdoor, rooms: { room } }),
    'site',
  );
}

/** A modelled room whose air answers to a real gateway's relays, and whose sensors tell that gateway of it. */
class RoomWorld {
  readonly clock: VirtualClock;
  readonly model: RoomModel;
  gateway: Gateway;
  private process: ProcessClock;
  private readonly disk = new MemoryStorage(new VolatileStorage());
  private readonly feeds = new Map();
  private readonly on = { open: false, close: false, heat: false };
  private position = 0;
  private movedUntilMs = 0;
  private readonly sensed;
  private reloads = 0;

  constructor(
    private readonly room: ReturnType<typeof drawRoom>,
    private readonly warn: (line: string) => void,
  ) {
    this.clock = new VirtualClock(room.startWallMs);
    this.model = new RoomModel(room.physics, 19);
    this.sensed = { co2: this.model.co2Ppm, temperature: 19 };
  }

  /** It also ends the process before, as a crash does. */
  async start() {
    if (this.process) this.process.isDead = true;
    for (const role of Object.keys(this.on)) this.setRelay(role, false);
    this.process = new ProcessClock(this.clock);
    const { disk } = this;
    const storage = { open: () => disk.open(), write: (batch) => disk.write({ ...batch, records: [] }) };
    const devices = {
      sensor: (_, { topic, fields }) =>
        new Observable((subscriber) => {
          const read = sampleReader(fields);
          this.feeds.set(topic, (json) => subscriber.next(read(json)));
        }),
      relay: (_, role) => virtualRelay((on) => this.setRelay(role, on)),
    };
    const log = { info() {}, warn: this.warn };
    this.gateway = await Gateway.open({
      site: siteFor(this.room),
      clock: this.process,
      storage,
      devices,
      log,
      run: 'room',
    });
    this.gateway.start();
  }

  /** Plays one minute, and returns what was true in it. */
  async play(minute: number) {
    const { room, model, sensed } = this;
    const fault = minute >= room.fault.fromMinute ? room.fault : {};
    const faultMinutes = minute - room.fault.fromMinute;
    if (faultMinutes % fault.restartEveryMinutes === 1) await this.start();
    if (faultMinutes % fault.reloadEveryMinutes === 1) {
      void this.gateway.reload(siteFor(room, 10 + 0.01 * (++this.reloads % 2)));
      await this.clock.advance(0);
    }
    const weather = room.weatherAt(minute);
    const people = room.peopleAt(minute);
    const messages = this.messagesAt(minute, weather, fault);
    fault.distort?.(messages, minute);
    for (const [topic, json] of Object.entries(messages)) if (json) this.feeds.get(topic)?.(json);
    await this.clock.advance(MINUTE_MS);

    const state = this.gateway.stateOf('room');
    // People follow the advice on a manual window while they are there, and shut it when they leave.
    if (room.window.drive === 'manual') this.position = people > 0 ? state.window : 0;
    else this.moveWindow();
    const opening = fault.opening ?? this.position;
    // A radiator that is never shut gives less as the room nears the heat of its water.
    const heat =
      fault.heat === 1 ? clamp((50 - model.temperatureC) / 30, 0, 1) : (fault.heat ?? Number(this.on.heat));
    model.step(60, { opening, heat, fan: 0, people, weather });
    sensed.co2 += (model.co2Ppm - sensed.co2) / SENSOR_LAG_MINUTES;
    sensed.temperature += (model.temperatureC - sensed.temperature) / SENSOR_LAG_MINUTES;
    const { co2Ppm, temperatureC } = model;
    const widestM3PerSecond = model.airflowM3PerSecond(1, weather);
    const told = messages.roof ?? {};
    return { minute, people, weather, told, opening, heat, co2Ppm, temperatureC, widestM3PerSecond, state };
  }

  private messagesAt(minute: number, weather, fault) {
    const { sensed, room } = this;
    const { random, sensors } = room;
    const isDue = minute % sensors.everyMinutes === 0;
    const thermometer = () =>
      Math.round((sensed.temperature + 0.03 * random.normal()) / sensors.temperatureStepK) /
      (1 / sensors.temperatureStepK);
    return {
      roof: sensors.hasOutdoor
        ? { temperature: weather.temperatureC, wind: weather.windMetresPerSecond, rain: weather.isRaining }
        : undefined,
      wall: isDue && {
        co2: Math.round(sensed.co2 + sensors.co2NoisePpm * random.normal()),
        temperature: thermometer(),
      },
      probe: isDue && sensors.hasProbe && { temperature: thermometer() },
      contact: sensors.hasContact && { windowOpen: (fault.opening ?? this.position) > 0 },
    };
  }

  private setRelay(role, isOn: boolean) {
    this.moveWindow();
    this.on[role] = isOn;
  }

  private moveWindow() {
    const nowMs = this.clock.monotonicMs();
    const { open, close } = this.on;
    const heading = { motor: open - close, single: open ? 1 : -1, manual: 0 }[this.room.window.drive];
    this.position = clamp(this.position + (heading * (nowMs - this.movedUntilMs)) / TRAVEL_MS, 0, 1);
    this.movedUntilMs = nowMs;
  }
}

/** Runs one seed's room in closed loop. It stops at the first minute that breaks a rule. */
export async function runRoomSeed(seed: number, { isTraced = false } = {}) {
  const room = drawRoom(seed);
  const rules = new RoomRules(room);
  const trace = [room.summary, JSON.stringify(room, (key, value) => (key === 'random' ? undefined : value))];
  const world = new RoomWorld(room, (line) => rules.warned(line));
  await world.start();
  for (let minute = 0; minute < room.minutes && rules.violations.length === 0; minute += 1) {
    const truth = await world.play(minute);
    rules.judge(truth);
    if (isTraced) trace.push(describe(truth));
  }
  return { violations: rules.violations, trace };
}

function describe({ minute, people, weather, opening, heat, co2Ppm, temperatureC, state }) {
  const time = `day ${Math.floor(minute / 1440)} ${new Date(minute * MINUTE_MS).toISOString().slice(11, 16)}`;
  const truth = `${people.toFixed(0)} people, ${co2Ppm.toFixed(0)} ppm, ${temperatureC.toFixed(1)} °C`;
  const outputs = `open ${opening.toFixed(2)}, heat ${heat}, outdoors ${weather.temperatureC.toFixed(0)} °C`;
  return `${time} ${truth}, ${outputs} [${state.alarms.map(({ code }) => code)}] ${reasonText(state.reason)}`;
}
