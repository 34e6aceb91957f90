import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GpioRig, gpioOutputs, PINS } from '../support/gpio-rig.ts';
import { Installation, mqttRoom } from '../support/installation.ts';
import { ROOT } from '../support/observer.ts';
import { eventually } from '../support/processes.ts';

const lab = { ...mqttRoom('lab'), ...gpioOutputs(1) };

/** Once the window has made its first close. */
async function running(room = lab) {
  const installation = new Installation({ rooms: { lab: room } });
  const gpio = new GpioRig(installation);
  const started = await installation.startObserved();
  await eventually(() => expect(gpio.writes()).toContainEqual({ pin: PINS.close, isOn: true }));
  await eventually(() => expect(gpio.pinsOn()).not.toContain(PINS.close));
  const ask = async (...args) => {
    const command = installation.ask(...args);
    return { code: await command.exited, text: command.stdout + command.stderr };
  };
  return { installation, gpio, ask, ...started };
}

test('lock, jog and travel move only what is asked, and a killed command stops the motor', async () => {
  const { installation, gpio, ask, observer } = await running();
  expect(await ask('jog', 'lab', 'open')).toMatchObject({
    code: 2,
    text: expect.stringContaining('casement lock'),
  });
  expect(await observer.command({ id: 1, lock: true })).toMatchObject({ ok: false });
  expect((await ask('lock', 'lab')).code).toBe(0);
  expect((await ask('jog', 'lab', 'heating', '--seconds', '0.2')).text).toMatch(
    /Ran "heating" in lab for 0\.\d s/,
  );

  const jog = installation.ask('jog', 'lab', 'open', '--seconds', '600');
  await eventually(() => expect(gpio.pinsOn()).toEqual([PINS.open]));
  await jog.end('SIGKILL');
  await eventually(() => expect(gpio.pinsOn()).toEqual([]));

  const travel = installation.ask('travel', 'lab');
  for (const pin of [PINS.close, PINS.open, PINS.close]) {
    travel.child.stdin.write('\n');
    await eventually(() => expect(gpio.pinsOn()).toEqual([pin]));
    travel.child.stdin.write('\n');
    await eventually(() => expect(gpio.pinsOn()).toEqual([]));
  }
  expect(await travel.exited).toBe(0);
  expect(travel.stdout).toMatch(/"travelSeconds": [\d.]+, "closeSeconds": [\d.]+/);
  expect(gpio.switchedOn()).toEqual([PINS.close, PINS.heat, PINS.open, PINS.close, PINS.open, PINS.close]);
});

test('a lock outlives a restart in which its room is renamed', async () => {
  const { installation, ask, service } = await running();
  await ask('lock', 'lab');
  await service.end('SIGTERM');
  installation.configure({ rooms: { art: lab } });
  await installation.startObserved();
  expect(JSON.parse((await ask('status', '--json')).text).rooms.art.locked).toBe(true);
});

test('reload keeps the old site file if the new is wrong, and moves no untouched window', async () => {
  const { installation, gpio, ask, observer, service } = await running();
  await ask('set', 'lab', '--window', '50%');
  await eventually(() => expect(gpio.switchedOn()).toEqual([PINS.close, PINS.open]));

  writeFileSync(installation.config, '{ "rooms": { "lab": { "sensor": {} } } }');
  expect(await ask('reload')).toMatchObject({
    code: 2,
    text: expect.stringContaining('Did you mean "sensors"?'),
  });
  installation.configure({ gateway: 'other', rooms: { lab } });
  expect(await ask('reload')).toMatchObject({ code: 2, text: expect.stringContaining('needs a restart') });

  installation.configure({ rooms: { lab, hall: mqttRoom('hall') } });
  service.child.kill('SIGHUP');
  await observer.nextState('hall');
  expect(await observer.command({ id: 1, window: 1 }, 'hall')).toEqual({ id: 1, ok: true });
  expect((await ask('why', 'hall')).text).toContain('Someone asked');

  installation.configure({ rooms: { lab } });
  const cleared = new Promise((resolve) =>
    observer.client.on(
      'message',
      (topic, payload) => topic === `${ROOT}/rooms/hall/state` && payload.length === 0 && resolve(true),
    ),
  );
  expect((await ask('reload')).code).toBe(0);
  expect(await cleared).toBe(true);
  expect(await observer.nextState()).toMatchObject({ window: 0.5, mode: 'override' });
  expect(gpio.switchedOn()).toEqual([PINS.close, PINS.open]);
});

test('a clean stop shuts the window and leaves a normally open valve unpowered; the next start moves nothing', async () => {
  const { installation, gpio, ask, service } = await running({
    ...lab,
    heating: { ...lab.heating, normallyOpen: true },
  });
  await ask('set', 'lab', '--window', 'open', '--minutes', '0.02');
  await eventually(() => expect(gpio.pinsOn()).toEqual([PINS.open, PINS.heat]));
  expect(await service.end('SIGTERM')).toBe(0);
  expect(gpio.switchedOn()).toEqual([PINS.heat, PINS.close, PINS.open, PINS.close]);
  expect(gpio.pinsOn()).toEqual([]);

  const { observer } = await installation.startObserved();
  await observer.nextRecord();
  await observer.nextRecord();
  expect(gpio.switchedOn().slice(4)).toEqual([PINS.heat]);
});
