import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { GpioRig, gpioOutputs, PINS } from '../support/gpio-rig.ts';
import { Installation, mqttRoom } from '../support/installation.ts';
import { eventually, type Program } from '../support/processes.ts';

const BOTH = [PINS.heat, PINS.close];
const outputs = gpioOutputs(600);
// The minimum off time keeps a running service from undoing safe-state while a test looks.
const rooms = {
  lab: { ...mqttRoom('lab'), ...outputs, heating: { ...outputs.heating, minOffSeconds: 600 } },
};

/** A cold room whose slow window is making its first close. */
async function withRelaysOn(): Promise<{ installation: Installation; gpio: GpioRig; service: Program }> {
  const installation = new Installation({ rooms });
  const gpio = new GpioRig(installation);
  const { service, observer } = await installation.startObserved();
  await observer.publish('sensors/lab', { co2: 450, temperature: 12 });
  await eventually(() => expect(gpio.pinsOn()).toEqual(BOTH));
  return { installation, gpio, service };
}

async function afterKill(): Promise<{ installation: Installation; gpio: GpioRig }> {
  const { installation, gpio, service } = await withRelaysOn();
  await service.end('SIGKILL');
  expect(gpio.pinsOn()).toEqual(BOTH);
  return { installation, gpio };
}

test('a second SIGTERM does not wait for the window, and switches every relay off', async () => {
  const { gpio, service } = await withRelaysOn();
  service.child.kill('SIGTERM');
  await service.logged(/once the windows are shut/);
  expect(gpio.pinsOn()).toEqual(BOTH);
  expect(await service.end('SIGTERM')).toBe(0);
  expect(gpio.pinsOn()).toEqual([]);
});

test('safe-state after kill -9 needs no pin map', async () => {
  const { installation, gpio } = await afterKill();
  writeFileSync(join(installation.data, 'pin-map.json'), '');
  expect(await installation.start('safe-state').exited).toBe(0);
  expect(gpio.pinsOn()).toEqual([]);
  expect(gpio.switchedOn()).toHaveLength(BOTH.length);
});

test('safe-state with a broken site file uses the pin map, and fails when it has neither', async () => {
  const { installation, gpio } = await afterKill();
  writeFileSync(installation.config, '{ "rooms": ');
  expect(await installation.start('safe-state').exited).toBe(0);
  expect(gpio.pinsOn()).toEqual([]);

  installation.data = join(installation.folder, 'elsewhere');
  const helpless = installation.start('safe-state');
  expect(await helpless.exited).toBe(2);
  expect(helpless.stderr).toContain('Nothing was switched off');
});

test('safe-state does not wait for the site file to switch off the pins that it remembers', async () => {
  const { installation, gpio } = await afterKill();
  const siteText = readFileSync(installation.config);
  rmSync(installation.config);
  execFileSync('mkfifo', [installation.config]);
  const safeState = installation.start('safe-state');
  await eventually(() => expect(gpio.pinsOn()).toEqual([]));
  writeFileSync(installation.config, siteText);
  expect(await safeState.exited).toBe(0);
});

test('safe-state keeps to the polarity that was in use, whatever the site file has said since', async () => {
  const { installation, gpio } = await afterKill();
  const flipped = readFileSync(installation.config, 'utf8').replace(/("activeLow": ?)true/g, '$1false');
  writeFileSync(installation.config, flipped);
  const safeState = installation.start('safe-state');
  expect(await safeState.exited).toBe(0);
  expect(gpio.pinsOn()).toEqual([]);
  expect(safeState.stderr).toContain(`GPIO ${PINS.heat} keeps the "activeLow"`);
});

test('safe-state works beside a running service, and leaves it running', async () => {
  const { installation, gpio } = await withRelaysOn();
  expect(await installation.start('safe-state').exited).toBe(0);
  expect(gpio.pinsOn()).toEqual([]);
  expect(await installation.ask('status').exited).toBe(0);
});

test('a second service that is refused touches no relay', async () => {
  const { installation, gpio } = await withRelaysOn();
  expect(await installation.start().exited).toBe(2);
  expect(gpio.pinsOn()).toEqual(BOTH);
});

test('a restart switches relays off even if it then cannot run', async () => {
  const { installation, gpio } = await afterKill();
  installation.configure({
    rooms,
    mqtt: { url: 'mqtt://127.0.0.1:1', username: 'u', passwordFile: 'absent' },
  });
  rmSync(join(installation.data, 'last-good-site.json'));
  expect(await installation.start().exited).toBe(2);
  expect(gpio.pinsOn()).toEqual([]);
});

test('pins that leave the site file are remembered until they have been switched off', async () => {
  const { installation, gpio } = await afterKill();
  const pinMap = (): string => readFileSync(join(installation.data, 'pin-map.json'), 'utf8');
  installation.configure({});
  const { wrapper } = installation;
  installation.wrapper = ['unshare', '-rm', 'sh', '-c', 'mount -t tmpfs none /sys/class && exec "$@"', 'sh'];
  const withoutGpio = await installation.startObserved();
  await withoutGpio.service.end('SIGTERM');
  expect(pinMap()).toContain(`"pin":${PINS.heat}`);

  installation.wrapper = wrapper;
  await installation.startObserved();
  expect(gpio.pinsOn()).toEqual([]);
  expect(pinMap()).not.toContain('"pin"');
});
