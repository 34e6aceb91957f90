import { expect, test } from 'vitest';
import { withFeedback } from '../../../src/actuators/gpio/window-sensors.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { Lines } from '../../../src/drivers/gpio/lines.ts';
import { pinMapOf } from '../../../src/safe-state/site-pins.ts';
import { every } from '../../../src/time/clock.ts';
import { FakeChip } from '../../support/gpio-chip.ts';
import { FRESH, ROOM, startGateway } from '../room/rig.ts';

const SWITCHES = { shutSwitch: { pin: 5, activeLow: true }, openSwitch: { pin: 6, activeLow: true } };
const SENSOR = { positionSensor: { topic: 'sash', field: 'mm', openValue: 300 } };
const STEP_MS = 100;

/** A room whose window is said to take 30 s, with a sash that the relays really move and the sensors really see. */
async function start(feedback, faults = {}) {
  const sash = { position: 0, widest: 0, seconds: 30, obstacle: 0, isJammed: false, wires: {}, ...faults };
  const chip = new FakeChip();
  const lines = new Lines({ sysfs: () => [], chardev: () => [chip] });
  let publish = () => {};
  const broker = {
    listen(_topic, _kind, listener) {
      publish = listener;
      return () => {};
    },
    onLink: () => () => {},
  };
  const rig = await startGateway({
    room: { window: { ...ROOM.window, dutyPercent: 100, ...feedback }, heating: undefined },
    ownDevices: {
      withFeedback: (window, options, onManualMove) =>
        withFeedback({ window, onManualMove }, options, { clock: window.parts.clock, broker }, lines),
    },
  });
  const levels = {};
  every(rig.clock, STEP_MS, () => {
    const way = sash.isJammed ? 0 : rig.relays.open.isOn() - rig.relays.close.isOn();
    const floor = Math.min(sash.position, sash.obstacle);
    sash.position = Math.min(1, Math.max(floor, sash.position + (way * STEP_MS) / 1000 / sash.seconds));
    sash.widest = Math.max(sash.widest, sash.position);
    const wires = { 5: Number(sash.position > 0.02), 6: Number(sash.position < 0.99), ...sash.wires };
    for (const pin of [5, 6]) if (levels[pin] !== wires[pin]) chip.setWire(pin, wires[pin]);
    Object.assign(levels, wires);
    if (sash.mm !== null) publish(JSON.stringify({ mm: sash.mm ?? Math.round(300 * sash.position) }));
  });
  const pass = (minutes) => rig.run(minutes, { wall: FRESH });
  await pass(2);
  return {
    ...rig,
    sash,
    chip,
    pass,
    fault: () => rig.state().alarms.find(({ code }) => code === 'window-fault')?.message,
    /** Returns the motor's runs. */
    async moveTo(window) {
      rig.switches.length = 0;
      await rig.command({ window, minutes: 120 });
      await pass(4);
      return rig.switches.filter((change) => change.endsWith(' on'));
    },
  };
}

test.each([SWITCHES, SENSOR, { ...SWITCHES, ...SENSOR }])(
  'a sound window with %j makes one run a move',
  async (feedback) => {
    const { moveTo, sash, fault } = await start(feedback);
    for (const target of [0.4, 1, 0.5, 0]) {
      expect(await moveTo(target)).toHaveLength(1);
      expect([sash.position, fault()]).toEqual([expect.closeTo(target, 1), undefined]);
    }
  },
);

test.each([
  [SWITCHES, /has not reached its shut switch/],
  [SENSOR, /told 0 %, and its position sensor says 20 %/],
])(
  'with %j a window that cannot shut is run once more, is a fault, and is tried each hour',
  async (feedback, words) => {
    const { moveTo, sash, fault, pass, switches } = await start(feedback, { obstacle: 0.2 });
    await moveTo(0.5);
    expect(await moveTo(0)).toEqual(['close on', 'close on']);
    expect(fault()).toMatch(words);
    sash.obstacle = 0;
    switches.length = 0;
    await pass(50);
    expect(switches).toEqual([]);
    await pass(15);
    expect([sash.position, fault()]).toEqual([0, undefined]);
  },
);

test('a jammed window is a fault, and its position is the sensed one', async () => {
  const { moveTo, fault, gateway } = await start(SWITCHES, { isJammed: true });
  await moveTo(0.5);
  expect(fault()).toMatch(/has not left its shut switch/);
  expect(gateway.room('b12').outputs.windows.panes[0].drive.status()).toMatchObject({
    position: 0,
    isStuck: true,
  });
});

test('the open switch ends the run of a fast motor, and a slow one is run on to it', async () => {
  const fast = await start(SWITCHES, { seconds: 20 });
  await fast.moveTo(1);
  const [[startS], [endS]] = fast.timeline.slice(-2);
  expect(endS - startS).toBeCloseTo(20, 0);
  const slow = await start(SWITCHES, { seconds: 35 });
  expect(await slow.moveTo(1)).toEqual(['open on', 'open on']);
  expect([slow.sash.position, slow.fault()]).toEqual([expect.closeTo(1, 1), undefined]);
});

test('a position sensor makes up for a motor that is slower than the site file says', async () => {
  const { moveTo, sash, fault } = await start(SENSOR, { seconds: 38 });
  expect(await moveTo(0.6)).toEqual(['open on', 'open on']);
  expect([sash.position, fault()]).toEqual([expect.closeTo(0.6, 1), undefined]);
});

test.each([
  ['a shut switch that is stuck on', SWITCHES, { wires: { 5: 0 } }],
  ['a position sensor that is stuck at shut', SENSOR, { mm: 0 }],
  ['a position sensor that is silent', SENSOR, { mm: null }],
])('%s is a fault, opens the window no wider, and cannot keep it open', async (_, feedback, faults) => {
  const { moveTo, sash, fault } = await start(feedback, faults);
  await moveTo(0.2);
  expect(fault()).toBeDefined();
  expect(sash.widest).toBeCloseTo(0.2, 1);
  await moveTo(0);
  expect(sash.position).toBe(0);
});

test.each([
  [SWITCHES, 0],
  [SENSOR, 0.2],
])('with %j a window that a person moves to %d stays there, as an override', async (feedback, position) => {
  const { moveTo, sash, pass, switches, fault } = await start(feedback);
  await moveTo(0.6);
  switches.length = 0;
  sash.position = position;
  expect(await pass(5)).toMatchObject({ mode: 'override', window: position });
  expect([sash.position, fault()]).toEqual([position, undefined]);
  expect(switches).not.toContain('open on');
});

test('under a service lock no sensor starts the motor', async () => {
  const { gateway, sash, pass, switches } = await start(SWITCHES);
  await gateway.lock('b12', true);
  switches.length = 0;
  sash.position = 0.5;
  await pass(90);
  expect(switches).toEqual([]);
});

test('a reload that drops the switches frees their pins', async () => {
  const { chip, reload, pass } = await start(SWITCHES);
  expect([...chip.granted.keys()]).toEqual([5, 6]);
  await Promise.all([reload({ room: { window: undefined } }), pass(2)]);
  expect(chip.granted.size).toBe(0);
});

test('a switch has a pin of its own, which is never driven', () => {
  const siteWith = (feedback) =>
    parseSite(JSON.stringify({ rooms: { a: { ...ROOM, window: { ...ROOM.window, ...feedback } } } }), 'site');
  expect(pinMapOf(siteWith(SWITCHES)).outputs.map(({ pin }) => pin)).toEqual([17, 27, 22]);
  expect(() => siteWith({ shutSwitch: { pin: 22, activeLow: true } })).toThrow(/GPIO pin 22/);
});
