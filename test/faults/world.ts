import { Observable } from 'rxjs';
import { emulatedPorts } from '../../src/drivers/emulated-ports.ts';
import { Mhz19Emulator } from '../../src/drivers/mhz19/emulator.ts';
import { Scd4xEmulator } from '../../src/drivers/scd4x/emulator.ts';
import { SensorBank } from '../../src/drivers/sensor-bank.ts';
import { Sht4xEmulator } from '../../src/drivers/sht4x/emulator.ts';
import { Gateway } from '../../src/gateway/gateway.ts';
import { HistoryKeeper } from '../../src/history/keeper.ts';
import { Hub } from '../../src/hub/hub.ts';
import { Topics } from '../../src/hub/topics.ts';
import type { Random } from '../../src/simulation/random.ts';
import { every } from '../../src/time/clock.ts';
import { VirtualClock } from '../../src/time/virtual-clock.ts';
import { FaultyDisk } from './faulty-disk.ts';
import { FaultyLink, type LinkFault } from './faulty-link.ts';
import { Oracle } from './oracle.ts';
import { ProcessClock } from './process-clock.ts';
import { SITES, WARM_UP_MS } from './site.ts';

const CONTACT_SETTLE_MS = 20;
const WEATHER_EVERY_MS = 30_000;
const SHADE_RELAYS = { down: 'open', up: 'close' };
export const topics = new Topics('test');

/** All that outlives a process, and the process that is running on it, wired as the service wires it. */
export class World {
  readonly clock: VirtualClock;
  readonly oracle: Oracle;
  readonly disk = new FaultyDisk((batch) => this.oracle.written(batch));
  readonly chips;
  air = { co2Ppm: 900, temperatureC: 21, humidityPercent: 45 };
  weather = { rain: false, wind: 2 };
  isRoofSilent = false;
  site = SITES[0];
  linkFault: LinkFault;
  process: { clock: ProcessClock; link: FaultyLink; contacts: Map; gateway?: Gateway } | undefined;
  private readonly levels = { fire: false, armed: false };
  private lockHolders = {};
  private serialLink;
  private starts = 0;

  constructor(random: Random, wallMs: number) {
    this.clock = new VirtualClock(wallMs);
    this.oracle = new Oracle(this.clock, this.disk);
    const breathe = () => ({ ...this.air, co2Ppm: this.air.co2Ppm + random.between(-20, 20) });
    this.chips = {
      lab: new Scd4xEmulator(breathe, this.clock),
      thermometer: new Sht4xEmulator(breathe, this.clock),
      hall: new Mhz19Emulator(breathe, this.clock, { warmUpMs: WARM_UP_MS }),
    };
    every(this.clock, WEATHER_EVERY_MS, () => this.reportWeather());
  }

  reportWeather() {
    if (this.isRoofSilent || !this.isListening) return;
    this.oracle.authority.weatherSent(this.weather);
    this.process.link.tell('roof', JSON.stringify({ ...this.weather, temperature: 12 }));
  }

  get isListening() {
    // The link can be up while the gateway still waits for its disk, and has no ear on it yet.
    return this.process?.gateway !== undefined && this.process.link.isFlowing;
  }

  setContact(input: 'fire' | 'armed', isOn: boolean) {
    this.levels[input] = isOn;
    this.oracle.authority.inputs[input] = isOn;
    this.process?.contacts.get(input)?.();
  }

  async start() {
    const { oracle, site } = this;
    const clock = new ProcessClock(this.clock);
    const link = new FaultyLink(clock, this.linkFault, (message) => oracle.published(message));
    const process = { clock, link, contacts: new Map(), gateway: undefined };
    this.process = process;
    const log = { info: oracle.note, warn: (line) => oracle.warned(line) };
    const storage = this.disk.mount(clock);
    const run = `run${++this.starts}`;
    const gateway = await Gateway.open({ site, clock, storage, devices: this.devices(process), log, run });
    new Hub({ gateway, broker: link, topics, clock, log });
    const { store } = gateway;
    const keeper = new HistoryKeeper(site, {
      dataFolder: this.disk.folder,
      store,
      upkeep: storage.upkeep,
      clock,
      log,
    });
    keeper.registry.subscribe({}, (firing) => oracle.history.fired(firing));
    gateway.onSiteChange(() => {
      keeper.reconfigure(gateway.site);
      oracle.authority.sensorsRestarted();
    });
    gateway.onState((room, state) => oracle.decided(room, state));
    gateway.onCycle((cycle) => oracle.history.cycleEnded(cycle));
    oracle.started();
    process.gateway = gateway;
    gateway.start();
  }

  /** The kernel closes its port, and `safe-state` switches its relays off. */
  kill() {
    this.process.clock.isDead = true;
    this.process = undefined;
    this.serialLink?.close();
    this.oracle.killed();
  }

  private devices({ clock, link, contacts }) {
    const ports = emulatedPorts(...Object.values(this.chips));
    const serial = async (...args) => (this.serialLink = await ports.serial(...args));
    const bank = new SensorBank({ clock, ports: { ...ports, serial }, broker: link });
    const contact = (input) =>
      new Observable((subscriber) => {
        const report = () => {
          this.oracle.authority.heardInputs.add(input);
          subscriber.next({ [input]: Number(this.levels[input]) });
        };
        const settling = clock.after(CONTACT_SETTLE_MS, () => contacts.set(input, report).get(input)());
        return () => {
          settling.cancel();
          contacts.delete(input);
          this.oracle.authority.heardInputs.delete(input);
        };
      });
    return {
      sensor: (_, options, onFault) =>
        options.driver === 'gpio' ? contact(options.input) : bank.open(options, onFault),
      relay: (room, role) =>
        role in SHADE_RELAYS
          ? this.oracle.shade.relay(SHADE_RELAYS[role])
          : this.oracle.relays[room].relay(role),
      airUnitRelay: (_, role) => this.oracle.airUnit.relay(role),
      airUnitLevel: () => this.oracle.airUnit.level(),
      lockNotes: { read: () => this.lockHolders, write: (holders) => (this.lockHolders = holders) },
    };
  }
}
