import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { GpioRig, gpioOutputs } from '../support/gpio-rig.ts';
import { startI2cRig } from '../support/i2c-rig.ts';
import { Installation, mqttRoom } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { Program, temporaryFolder } from '../support/processes.ts';
import { startSerialRig } from '../support/serial-rig.ts';

const air = () => ({ co2Ppm: 910, temperatureC: 21, humidityPercent: 45 });
const USB = '/dev/serial/by-id/usb-sensor';

async function casement(installation, ...words) {
  const { wrapper, command, config, data, env } = installation;
  const program = new Program([...wrapper, ...command, ...words, '--config', config, '--data', data], {
    env,
  });
  return { code: await program.exited, text: program.stdout + program.stderr };
}

async function doctor(installation) {
  const { code, text } = await casement(installation, 'doctor', '--json');
  return { code, ...Object.fromEntries(JSON.parse(text).findings.map((one) => [one.subject, one])) };
}

/** Its commands see an SCD4x on I2C bus 1, an MH-Z19 on a USB adapter, and none of this machine's devices. */
async function wiredInstallation() {
  const [i2c, serial] = await Promise.all([startI2cRig(air), startSerialRig(air)]);
  onTestFinished(() => Promise.all([i2c.close(), serial.close()]));
  const root = temporaryFolder();
  for (const folder of ['dev/pts', dirname(USB), 'class/i2c-dev/i2c-1'])
    mkdirSync(join(root, folder), { recursive: true });
  for (const file of ['dev/null', 'dev/i2c-1']) writeFileSync(join(root, file), '');
  symlinkSync(serial.path, join(root, USB));
  const mounts = [
    '--bind /dev/null "$0/dev/null"',
    '--bind /dev/pts "$0/dev/pts"',
    '--rbind "$0/dev" /dev',
    '--bind "$0/class" /sys/class',
    '-t tmpfs none /sys/bus',
  ].map((words) => `mount ${words} && `);

  const installation = new Installation();
  installation.wrapper = ['unshare', '-rm', 'sh', '-c', `${mounts.join('')}exec "$@"`, root];
  Object.assign(installation.env, i2c.env);
  return { installation, serial };
}

test('init finds both chips and overwrites nothing; doctor reads them, and notices one unplugged', async () => {
  const { installation, serial } = await wiredInstallation();
  const before = readFileSync(installation.config, 'utf8');
  expect(await casement(installation, 'init')).toMatchObject({
    code: 2,
    text: expect.stringContaining('exists'),
  });
  expect(readFileSync(installation.config, 'utf8')).toBe(before);

  rmSync(installation.config);
  expect(JSON.parse((await casement(installation, 'init', '--json')).text).sensors).toEqual([
    { driver: 'mhz19', path: USB },
    { driver: 'scd4x', bus: 1 },
  ]);
  const reading = { message: expect.stringContaining('It reads 910 ppm') };
  expect(await doctor(installation)).toMatchObject({
    code: 0,
    'package i2c-bus': { level: 'ok' },
    'sensor room1/scd4x': reading,
    'sensor room1/mhz19': reading,
  });

  await serial.unplug();
  const { code, text } = await casement(installation, 'doctor');
  expect(code).toBe(1);
  expect(text).toMatch(/FAIL {2}serial port: There is no .*\n +Fix: Plug its adapter in/);
  expect(text).toContain('not smoke control');
});

test('beside a running service, doctor asks it for readings and init refuses', async () => {
  const { installation } = await wiredInstallation();
  const sensors = { door: { driver: 'mhz19', path: USB, warmUpSeconds: 0, medianOf: 1, intervalSeconds: 1 } };
  installation.configure({ rooms: { lab: { sensors } } });
  const { observer } = await installation.startObserved();
  await expect.poll(async () => (await observer.nextState()).co2, { timeout: 20_000 }).toBe(910);
  expect(await doctor(installation)).toMatchObject({
    code: 0,
    'sensor lab/door': { level: 'ok', message: expect.stringContaining('The service read 910 ppm') },
  });
  rmSync(installation.config);
  expect(await casement(installation, 'init')).toEqual({
    code: 1,
    text: expect.stringContaining('stop it first'),
  });
});

test('doctor drives no pin, and finds a full disk', async () => {
  const installation = new Installation({ rooms: { lab: { ...mqttRoom('lab'), ...gpioOutputs(1) } } });
  const gpio = new GpioRig(installation);
  mkdirSync(installation.data);
  installation.wrapper.push(
    'sh',
    '-c',
    'mount -t tmpfs -o size=1m none "$0" && exec "$@"',
    installation.data,
  );
  expect(await doctor(installation)).toMatchObject({
    code: 1,
    'package onoff': { level: 'ok' },
    'GPIO 17': { fix: expect.stringContaining('gpio=17=op,dh') },
    disk: { level: 'failure', message: expect.stringContaining('1 MB free') },
  });
  expect(gpio.writes()).toEqual([]);
});

test("doctor tries the broker's login, and leaves the service's link alone", async () => {
  const broker = await Mosquitto.create();
  const login = { username: 'gateway', password: 'right' };
  const installation = new Installation({ mqtt: { url: broker.url, ...login } });
  expect((await doctor(installation)).broker.message).toContain('ECONNREFUSED');

  await broker.start(await broker.loginFor(login.username, login.password));
  const service = installation.start();
  await service.logged(/Connected to the broker/);
  expect(await doctor(installation)).toMatchObject({ code: 0, broker: { level: 'ok' } });
  installation.env.CASEMENT_MQTT_PASSWORD = 'wrong';
  expect(await doctor(installation)).toMatchObject({
    code: 1,
    broker: { fix: expect.stringContaining('password') },
  });
  expect(service.stderr).not.toContain('No link');
});
