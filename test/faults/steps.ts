import type { Random } from '../../src/simulation/random.ts';
import { DAY_MS, HOUR_MS } from '../../src/time/clock.ts';
import { DISK_FAULTS } from './faulty-disk.ts';
import { LINK_FAULTS } from './faulty-link.ts';
import { CO2_RANGE_PPM, ROOMS, SHADED_ROOM, SITES } from './site.ts';
import { topics, type World } from './world.ts';

export const MAX_OVERRIDE_MINUTES = 6;
const FLOOD = 2500;

/** Everything that can happen to a world. */
export class Steps {
  private commandCount = 0;
  private readonly lockChanges = {};

  constructor(
    private readonly world: World,
    private readonly random: Random,
  ) {}

  /** Draws each step's arguments. With none, a fault ends. */
  readonly menu = (() => {
    const pick = (choices) => this.random.pick(choices);
    const sometimes = (choices) => (this.random.chance(0.5) ? pick(choices) : undefined);
    const seldom = () => this.random.chance(0.3);
    return {
      command: () => [pick(ROOMS)],
      repeat: () => [pick(ROOMS)],
      lock: () => [pick(ROOMS), seldom()],
      contact: () => [pick(['fire', 'armed']), seldom()],
      weather: () => [sometimes(['rain', 'wind', 'silent'])],
      air: () => [Math.round(this.random.between(...CO2_RANGE_PPM)), pick([16, 21, 28])],
      reload: () => [pick([...SITES.keys()])],
      i2c: () => [sometimes(['silent', 'hang', 'flippedBit', 'garbage', 'unplugged', 'powerDip'])],
      serial: () => [sometimes(['silent', 'badChecksum', 'garbage', 'strayBytes', 'unplugged'])],
      broker: () => [sometimes(LINK_FAULTS)],
      disk: () => [sometimes(DISK_FAULTS)],
      date: () => [pick([-1, 1]) * pick([5000, HOUR_MS, 400 * DAY_MS])],
      stall: () => [pick([200, 2000])],
      crash: () => [pick([100, 3000, 60_000])],
    };
  })();

  command(room: string) {
    const id = ++this.commandCount;
    const minutes = this.random.pick([0.5, 2, MAX_OVERRIDE_MINUTES]);
    const window = this.random.pick([0, 0.3, 0.6, 1]);
    const command = this.random.chance(0.15) ? { id, mode: 'auto' } : { id, window, minutes };
    this.world.oracle.commands[room].sent.push(command);
    this.send(room, command);
  }

  /** It has no id, so the rules for windows' commands pass it over. */
  askOfShadeOrUnit(random: Random) {
    const { world } = this;
    const minutes = random.pick([0.5, 2, MAX_OVERRIDE_MINUTES]);
    const [room, command] = random.chance(0.6)
      ? [SHADED_ROOM, { shade: random.pick([0, 0.4, 1]), minutes }]
      : [random.pick(ROOMS), { boost: true, minutes }];
    if (!world.isListening) return;
    world.oracle.note(`sent ${JSON.stringify(command)}`);
    world.process.link.tell(topics.room(room, 'set'), JSON.stringify(command));
  }

  /** As a sender does that missed its answer. */
  repeat(room: string) {
    const { sent } = this.world.oracle.commands[room];
    if (sent.length > 0) this.send(room, this.random.pick(sent.slice(-3)));
  }

  /** Of commands whose answers the broker never confirms. */
  async flood() {
    const { world } = this;
    this.broker('mute');
    await world.clock.advance(100);
    for (let count = 0; count < FLOOD; count += 1)
      world.process?.link.tell(topics.room(`gone${count % 100}`, 'set'), 'null');
    await world.clock.advance(100);
    world.oracle.inspect(world.process);
    this.broker(undefined);
  }

  lock(room: string, isLocked: boolean) {
    const { process, oracle } = this.world;
    const { locks } = oracle.authority;
    if (!process?.gateway) return;
    const change = {};
    this.lockChanges[room] = change;
    if (isLocked || locks[room] !== 'free') locks[room] = isLocked ? 'locked' : 'unsure';
    const onAcknowledged = () => {
      if (!isLocked && this.lockChanges[room] === change) locks[room] = 'free';
    };
    process.gateway.lock(room, isLocked).then(onAcknowledged, () => {});
  }

  contact(input: 'fire' | 'armed', isOn: boolean) {
    this.world.setContact(input, isOn);
  }

  weather(kind?: string) {
    this.world.isRoofSilent = kind === 'silent';
    this.world.weather = { rain: kind === 'rain', wind: kind === 'wind' ? 15 : 2 };
    this.world.reportWeather();
  }

  air(co2Ppm: number, temperatureC: number) {
    Object.assign(this.world.air, { co2Ppm, temperatureC });
  }

  reload(index: number) {
    this.world.site = SITES[index];
    void this.world.process?.gateway?.reload(SITES[index]);
  }

  i2c(fault?: string) {
    if (fault === 'powerDip') this.world.chips.lab.powerDip();
    else this.breakChip('lab', fault);
  }

  serial(fault?: string) {
    this.breakChip('hall', fault);
  }

  broker(fault) {
    this.world.linkFault = fault;
    if (fault) this.world.oracle.authority.sensorsRestarted();
    this.world.process?.link.setFault(fault);
  }

  disk(fault) {
    this.world.disk.fault = fault;
    this.world.oracle.unsavedSinceMs = undefined;
  }

  date(byMs: number) {
    this.world.clock.stepWall(byMs);
    for (const room of ROOMS) this.world.oracle.commands[room].dateJumped();
  }

  stall(durationMs: number) {
    this.world.clock.stall(durationMs);
    this.world.oracle.stalledMs += durationMs;
  }

  crash(downMs: number) {
    const { world } = this;
    if (!world.process) return;
    world.kill();
    world.clock.after(downMs, () => void world.start());
  }

  send(room: string, command) {
    const { world } = this;
    if (!world.isListening) return;
    world.oracle.note(`sent ${JSON.stringify(command)}`);
    world.oracle.commands[room].delivered(command);
    world.process.link.tell(topics.room(room, 'set'), JSON.stringify(command));
  }

  private breakChip(room: string, fault?: string) {
    const { chips, oracle } = this.world;
    const chip = chips[room];
    const sensing = oracle.sensing[room];
    const noise = Uint8Array.from({ length: this.random.pick([1, 3, 9, 20]) }, () =>
      this.random.between(0, 256),
    );
    if (chip.isUnplugged) chip.replug();
    chip.isUnplugged = fault === 'unplugged';
    if (chip.isUnplugged) chip.unplug();
    else chip.fault = fault === 'garbage' || fault === 'strayBytes' ? { [fault]: noise } : fault;
    const isBroken = fault !== undefined && fault !== 'strayBytes';
    sensing.brokenSinceMs = isBroken ? (sensing.brokenSinceMs ?? oracle.nowMs()) : undefined;
  }
}
