import fc from 'fast-check';
import { expect, test } from 'vitest';
import { waitAtMost } from '../../../src/time/clock.ts';
import { Disk } from '../disk.ts';
import { CALM, input, OUTDOOR, ROOM, STUFFY, startGateway } from './rig.ts';

const TRAVEL_MS = 30_000;
const HEAT_PIN = 22;
const MOTORS = { a: { open: 17, close: 27 }, b: { open: 7, close: 8 } };
const NAMES = Object.keys(MOTORS);
const ROOMS = ['b12', 'lab', 'hall'];
const oneOf = fc.constantFrom;

const placement = fc.record({ room: oneOf(...ROOMS, undefined), travelSeconds: oneOf(30, 31) });
const plan = fc.record({ a: placement, b: placement, heatedRoom: oneOf(...ROOMS, undefined) });
const room = oneOf(...ROOMS);
const step = fc.record({
  action: fc.oneof(
    fc.tuple(oneOf('command'), room, oneOf(0, 0.4, 1)),
    fc.tuple(oneOf('lock'), room, fc.boolean()),
    fc.tuple(oneOf('jog'), oneOf(...NAMES), oneOf('open', 'close')),
    fc.tuple(oneOf('fire', 'rain', 'contact'), fc.boolean()),
    fc.tuple(oneOf('button', 'stop')),
    fc.tuple(oneOf('reload'), plan),
    fc.tuple(oneOf('crash'), plan, oneOf(undefined, 'failing')),
    fc.tuple(oneOf('breakPin'), oneOf(17, 27, 7, undefined, undefined)),
  ),
  waitMs: oneOf(0, 200, 2000, 12_500, 31_000, 100_000),
});

const expectRefusal = (error) => expect(error.message).toMatch(/locked for service|fire input/);

/** Two real windows and a heater on pins that outlive each process, and the rules that they may never break. */
class Building {
  disk = new Disk();
  holders = {};
  lockNotes = { read: () => this.holders, write: (holders) => (this.holders = holders) };
  pinsOn = new Set();
  motors = Object.fromEntries(NAMES.map((name) => [name, { position: 0, sinceMs: 0, lastRun: undefined }]));
  /** The room under whose lock each motor is. */
  heldBy = {};
  lockedRooms = new Set();
  inputs = { fire: false, rain: false, contact: false };
  violations = [];
  brokenPin;
  jogged;
  rig;
  plan;
  pastMs = 0;

  constructor(readonly pauseSeconds) {}

  nowMs = () => this.pastMs + (this.rig?.clock.monotonicMs() ?? 0);

  positionOf(name) {
    const motor = this.motors[name];
    const speed = this.pinsOn.has(MOTORS[name].open) - this.pinsOn.has(MOTORS[name].close);
    const travel = (speed * (this.nowMs() - motor.sinceMs)) / TRAVEL_MS;
    motor.sinceMs = this.nowMs();
    motor.position = Math.min(1, Math.max(0, motor.position + travel));
    return motor.position;
  }

  relay = (_, role, options) => {
    const pin = options[role] ?? options.pin;
    const set = (on) => {
      if (pin === this.brokenPin && on) throw new Error('EIO');
      const name = NAMES.find((each) => MOTORS[each][role] === pin);
      if (name && on !== this.pinsOn.has(pin)) this.noteSwitch(name, role, on);
      this.pinsOn[on ? 'add' : 'delete'](pin);
    };
    return { set, isOn: () => this.pinsOn.has(pin) };
  };

  noteSwitch(name, direction, on) {
    this.positionOf(name);
    const { lastRun } = this.motors[name];
    const never = (isSo, what) => isSo && this.violations.push(`${name} ${what} at ${this.nowMs()} ms`);
    if (!on) {
      this.motors[name].lastRun = { endMs: this.nowMs() };
      return;
    }
    never(this.isRunning(name), `began to ${direction} with a relay on`);
    never(this.nowMs() - lastRun?.endMs < this.pauseSeconds * 1000, 'started without its pause');
    never(this.inputs.fire, 'started under fire');
    never(this.heldBy[name] && this.jogged !== name, 'started under a lock');
  }

  isRunning = (name) => Object.values(MOTORS[name]).some((pin) => this.pinsOn.has(pin));

  isFree = (name) => !this.inputs.fire && !this.heldBy[name] && !this.wasEverBroken;

  siteOf(plan) {
    const rooms = ROOMS.map((room) => {
      const windows = NAMES.filter((name) => plan[name].room === room).map((name) => [
        name,
        {
          ...ROOM.window,
          ...MOTORS[name],
          rainGap: 0,
          travelSeconds: plan[name].travelSeconds,
          reversePauseSeconds: this.pauseSeconds,
        },
      ]);
      const sensors =
        room === 'b12'
          ? { ...ROOM.sensors, button: input('button', 9), sash: input('windowOpen', 10) }
          : { wall: { driver: 'mqtt', topic: room } };
      const heating = plan.heatedRoom === room ? ROOM.heating : undefined;
      return [
        room,
        {
          sensors,
          heating,
          window: undefined,
          ...(windows.length > 0 && { windows: Object.fromEntries(windows) }),
        },
      ];
    });
    const outdoor = { sensors: { ...OUTDOOR.sensors, panel: input('fire', 11) } };
    return { site: { outdoor, rooms: Object.fromEntries(rooms) } };
  }

  /** A lock goes with a motor to its next room, and holds that room's other motor too. */
  adopt(plan) {
    this.plan = plan;
    const placed = NAMES.filter((name) => plan[name].room);
    for (const name of placed) if (this.heldBy[name]) this.lockedRooms.add(plan[name].room);
    for (const name of placed) if (this.lockedRooms.has(plan[name].room)) this.heldBy[name] = plan[name].room;
  }

  async start(plan) {
    this.pastMs = this.nowMs();
    this.rig = undefined;
    this.jogged = undefined;
    // As `safe-state` does.
    for (const name of NAMES) this.relay('', 'open', MOTORS[name]).set(false);
    for (const name of NAMES) this.relay('', 'close', MOTORS[name]).set(false);
    this.pinsOn.clear();
    this.adopt(plan);
    const { disk, relay, lockNotes } = this;
    this.rig = await startGateway({ ...this.siteOf(plan), disk, relay, lockNotes });
    // No input is read at once.
    await this.rig.clock.advance(1500);
    this.disk.fault = undefined;
    this.report();
  }

  report() {
    const { fire, rain, contact } = this.inputs;
    const cold = { ...STUFFY, temperature: 17 };
    const air = { wall: cold, lab: cold, hall: cold };
    this.rig.send({ fire: +fire, roof: { ...CALM, rain }, windowOpen: +contact, ...air });
  }

  async finish(work) {
    let isDone = false;
    const done = work.finally(() => (isDone = true));
    while (!isDone) await this.rig.clock.advance(100);
    return done;
  }

  async act([action, ...args]) {
    if (!(action in this.inputs)) return this[action](...args);
    this.inputs[action] = args[0];
    return this.report();
  }

  command(room, window) {
    if (this.rig.gateway.room(room).settings.window)
      return this.rig.gateway.commandFromJson(room, { window, minutes: 30 }, 'a test').catch(expectRefusal);
  }

  button = () => this.rig.send({ button: 1 });

  breakPin(pin) {
    this.brokenPin = pin;
    this.wasEverBroken ||= pin !== undefined;
  }

  async lock(room, isLocked) {
    this.lockedRooms[isLocked ? 'add' : 'delete'](room);
    for (const name of NAMES) if (!isLocked && this.heldBy[name] === room) this.heldBy[name] = undefined;
    this.adopt(this.plan);
    await this.rig.gateway.lock(room, isLocked);
  }

  jog(window, output) {
    const { room } = this.plan[window];
    if (!room || this.jogged) return;
    this.jogged = window;
    const request = { window, output, seconds: 20 };
    const end = () => (this.jogged = undefined);
    this.rig.gateway.room(room).runByHand(request, new AbortController().signal).then(end, end);
  }

  async reload(plan) {
    const leaving = NAMES.filter((name) => this.plan[name].room && !plan[name].room && this.isFree(name));
    const stopListening = this.rig.gateway.onSiteChange(() => this.adopt(plan));
    await this.finish(this.rig.reload(this.siteOf(plan)));
    stopListening();
    for (const name of leaving) expect(this.positionOf(name), `${name} left open by a reload`).toBe(0);
    this.report();
  }

  async stop() {
    const { gateway, clock } = this.rig;
    const longestMs = Math.max(...ROOMS.map((room) => gateway.room(room).outputs.windows.shutTimeoutMs()));
    await this.finish(waitAtMost(clock, longestMs, gateway.shutWindows()));
    await gateway.close();
    expect([...this.pinsOn], 'left on by a stop').toEqual([]);
    this.expectShut('a stop');
    await this.start(this.plan);
  }

  crash(plan, diskFault) {
    this.disk.fault = diskFault;
    return this.start(plan);
  }

  expectShut(cause) {
    for (const name of NAMES.filter((each) => this.plan[each].room && this.isFree(each)))
      expect(this.positionOf(name), `${name} left open by ${cause}`).toBeCloseTo(0, 6);
  }

  check(waitedMs) {
    expect(this.violations).toEqual([]);
    const { fire, rain } = this.inputs;
    for (const name of NAMES) {
      const mustRest = fire || !this.plan[name].room || (this.heldBy[name] && this.jogged !== name);
      if (mustRest) expect(this.isRunning(name), `${name} runs`).toBe(false);
    }
    if (fire || !this.plan.heatedRoom) expect(this.pinsOn.has(HEAT_PIN), 'heating').toBe(false);
    if (rain && waitedMs > 2 * TRAVEL_MS) this.expectShut('rain');
  }
}

test('no sequence of commands, inputs, reloads, stops and crashes breaks a safety rule', async () => {
  const steps = fc.array(step, { minLength: 1, maxLength: 30, size: 'max' });
  const property = fc.asyncProperty(oneOf(1, 20), plan, steps, async (pauseSeconds, first, steps) => {
    const building = new Building(pauseSeconds);
    await building.start(first);
    for (const { action, waitMs } of steps) {
      await building.act(action);
      await building.rig.clock.advance(0);
      building.check(0);
      await building.rig.clock.advance(waitMs);
      building.report();
      building.check(waitMs);
    }
    await building.rig.gateway.close();
  });
  await fc.assert(property, { seed: 4, numRuns: 50 });
}, 60_000);

test('a cover, a single relay and a 0–10 V fan keep the same rules', async () => {
  const windows = {
    cover: { driver: 'mqtt-cover', topic: 'cover', rainGap: 0 },
    single: { driver: 'mqtt', topic: 'single', kind: 'roof' },
  };
  const room = { window: undefined, windows, fan: { driver: 'gp8403', airflowM3PerHour: 500 } };
  const action = fc.oneof(
    fc.tuple(oneOf('lock', 'fire', 'rain'), fc.boolean()),
    fc.tuple(oneOf('window'), oneOf(0, 0.4, 1)),
    fc.tuple(oneOf('travelSeconds'), oneOf(20, 40)),
  );
  const steps = fc.array(fc.tuple(action, oneOf(0, 500, 5000, 70_000)), { maxLength: 30, size: 'max' });
  const property = fc.asyncProperty(steps, async (steps) => {
    const rig = await startGateway({ room, site: { outdoor: OUTDOOR } });
    const { gateway, timeline, clock } = rig;
    const levelOf = (name) => timeline.findLast(([, output]) => output.startsWith(`b12 ${name}`))?.[2] ?? 0;
    const now = { lock: false, fire: false, rain: false };
    for (const [[key, value], waitMs] of steps) {
      const before = timeline.length;
      now[key] = value;
      await gateway.lock('b12', now.lock);
      rig.send({ roof: { ...CALM, ...now }, wall: STUFFY });
      if (key === 'window') await rig.command({ window: value }).catch(expectRefusal);
      if (key === 'travelSeconds') {
        const retimed = Object.entries(windows).map(([name, each]) => [name, { ...each, [key]: value }]);
        await rig
          .reload({ room: { ...room, windows: Object.fromEntries(retimed) }, site: { outdoor: OUTDOOR } })
          .catch((error) => expect(error.message).toContain('single-relay'));
      }
      await clock.advance(waitMs);
      if (now.lock || now.fire) {
        const moves = timeline
          .slice(before)
          .filter(([, output, level]) => /cover|single/.test(output) && level !== 'stop');
        expect([moves, levelOf('fan')]).toEqual([[], 0]);
      } else if (now.rain && waitMs >= 5000) expect(['cover', 'single'].map(levelOf)).toEqual([0, 0]);
    }
    const held = now.lock || now.fire ? levelOf('single') : 0;
    await gateway.close();
    expect(['single', 'fan', 'heat'].map(levelOf)).toEqual([held, 0, 0]);
  });
  await fc.assert(property, { seed: 4, numRuns: 60 });
}, 60_000);
