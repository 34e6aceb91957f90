import { expect, test } from 'vitest';
import { startAedes } from '../support/aedes.ts';
import { GpioRig, gpioOutputs, PINS } from '../support/gpio-rig.ts';
import { Installation } from '../support/installation.ts';
import { Observer, withAlarm } from '../support/observer.ts';
import { eventually } from '../support/processes.ts';

const sensors = { desk: { driver: 'mqtt', topic: 'air', fields: { fire: 'fire' } } };
const window = { driver: 'gpio-single', pin: PINS.open, activeLow: true, travelSeconds: 1 };
const COLD = { co2: 500, temperature: 14, fire: false };

async function withOpenWindow() {
  const installation = new Installation({ rooms: { lab: { sensors, ...gpioOutputs(1), window } } });
  const gpio = new GpioRig(installation);
  const { service, observer } = await installation.startObserved();
  await observer.publish('air', COLD);
  await eventually(() => expect(gpio.pinsOn()).toEqual([PINS.heat]));
  await observer.command({ window: 1 });
  await eventually(() => expect(gpio.pinsOn()).toContain(PINS.open));
  const windowWrites = () => gpio.writes().filter(({ pin }) => pin === PINS.open);
  return { installation, gpio, service, observer, windowWrites };
}

test.each([
  ['a lock', 'SIGTERM'],
  ['a lock', 'SIGKILL'],
  ['the fire input', 'SIGTERM'],
])('under %s, a single relay stays on through %s, safe-state and a start', async (cause, signal) => {
  const { installation, gpio, service, observer, windowWrites } = await withOpenWindow();
  if (cause === 'a lock') await installation.ask('lock', 'lab').exited;
  else await observer.publish('air', { ...COLD, fire: true });
  await observer.stateBecomes({ mode: 'safety' });
  await observer.nextRecord();
  const writes = windowWrites().length;

  expect(await installation.start('safe-state').exited).toBe(0);
  await service.end(signal);
  const safeState = installation.start('safe-state');
  expect(await safeState.exited).toBe(0);
  expect(safeState.stdout).toMatch(/Left on: .*17/);
  expect(gpio.pinsOn()).toEqual([PINS.open]);
  const next = await installation.startObserved();
  await next.observer.nextState();
  // It is not even switched on again, which after a power cut would open it.
  expect(windowWrites()).toHaveLength(writes);

  if (cause === 'a lock') await installation.ask('unlock', 'lab').exited;
  else await next.observer.publish('air', COLD);
  await eventually(() => expect(gpio.pinsOn()).not.toContain(PINS.open));
});

test('lock fails until the window has been shut, and holds meanwhile', async () => {
  const { installation, gpio, observer } = await withOpenWindow();
  const lock = installation.ask('lock', 'lab');
  expect(await lock.exited).toBe(1);
  expect(lock.stderr).toMatch(/not yet safe.*casement jog lab close/s);
  await observer.stateBecomes({ locked: true });
  expect(await installation.ask('jog', 'lab', 'close', '--seconds', '0.1').exited).toBe(0);
  expect(gpio.pinsOn()).not.toContain(PINS.open);
  expect(await installation.ask('lock', 'lab').exited).toBe(0);
});

test('a start on a site file without the locked window waits for that to be shut', async () => {
  const { installation, gpio, service } = await withOpenWindow();
  await installation.ask('lock', 'lab').exited;
  await service.end('SIGTERM');
  installation.configure({ rooms: { lab: { sensors } } });
  const { observer } = await installation.startObserved();
  await observer.stateBecomes(withAlarm('site-file-broken', /would shut the single-relay window/));
  expect(gpio.pinsOn()).toContain(PINS.open);
  await installation.ask('jog', 'lab', 'close', '--seconds', '0.1').exited;
  expect(await installation.ask('reload').exited).toBe(0);
  expect(gpio.pinsOn()).toEqual([]);
});

test('once unlocked, a crash and safe-state shut the window again', async () => {
  const { installation, gpio, service, observer } = await withOpenWindow();
  await installation.ask('lock', 'lab').exited;
  await installation.ask('unlock', 'lab').exited;
  await observer.command({ window: 1 });
  await eventually(() => expect(gpio.pinsOn()).toContain(PINS.open));
  await observer.nextRecord();
  await service.end('SIGKILL');
  await installation.start('safe-state').exited;
  expect(gpio.pinsOn()).toEqual([]);
});

test('a locked relay on MQTT is sent nothing by a stop, safe-state or a start', async () => {
  const url = await startAedes();
  const observer = await Observer.connect(url);
  const sent = [];
  observer.client.on('message', (topic, payload) => topic === 'to/window' && sent.push(String(payload)));
  await observer.client.subscribeAsync('to/window');
  const lab = {
    sensors: { desk: { driver: 'mqtt', topic: 'air' } },
    window: { driver: 'mqtt', topic: 'to/window' },
  };
  const installation = new Installation({ mqtt: { url }, rooms: { lab } });
  let service = installation.start();
  await observer.statusBecomes('online');
  await observer.command({ window: 1 });
  await eventually(() => expect(sent.at(-1)).toBe('ON'));
  expect(await installation.ask('lock', 'lab').exited).toBe(1);
  sent.length = 0;
  for (const signal of ['SIGKILL', 'SIGTERM']) {
    await installation.start('safe-state').exited;
    await service.end(signal);
    expect(await installation.start('safe-state').exited).toBe(0);
    service = installation.start();
    await observer.nextState();
  }
  expect(sent).toEqual([]);
  await installation.ask('unlock', 'lab').exited;
  await eventually(() => expect(sent).toEqual(['OFF']));
});
