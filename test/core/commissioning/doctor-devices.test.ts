import { expect, test } from 'vitest';
import { Mhz19Emulator } from '../../../src/drivers/mhz19/emulator.ts';
import { Scd4xEmulator } from '../../../src/drivers/scd4x/emulator.ts';
import { PiRig, running } from './pi-rig.ts';

const SCD4X = { sensors: { wall: { driver: 'scd4x' } } };
const mhz19 = (path = '/dev/serial0') => ({ sensors: { wall: { driver: 'mhz19', path } } });
const heating = (pin, activeLow) => ({ heating: { driver: 'gpio', pin, activeLow } });

test('a sensor is really read, and a silent or impossible one fails', async () => {
  const pi = new PiRig();
  pi.configure(SCD4X);
  expect(await pi.on('sensor')).toMatch(/^failure: No answer|^failure: .*0x62/);
  pi.plug(Scd4xEmulator);
  expect(await pi.on('sensor')).toMatch(/^ok: It reads 800 ppm, 21 °C/);
  pi.air.co2Ppm = 0;
  expect(await pi.on('sensor')).toMatch(/^failure: It reads 0 ppm.*cannot be/);
});

test('a chip that is only warming up is no failure, and need not be waited for', async () => {
  const pi = new PiRig();
  pi.plug(Mhz19Emulator, { warmUpMs: 0 });
  pi.addPort('/dev/serial0', 'ttyS0');
  pi.configure(mhz19());
  expect(await pi.on('sensor')).toBe('ok: It reads 800 ppm.');
  pi.write('/proc/uptime', '60.00 200.00\n');
  expect(await pi.on('sensor')).toMatch(/^warning: .*warming up\. Look again in 120 s/);
  const sensors = { 'b12/wall': { sample: null, ageSeconds: null, fault: null } };
  expect(await pi.on('sensor', running({ sensors }))).toMatch(/^warning: It is only warming up/);
});

test('the buses of a service that runs, or may, are not touched', async () => {
  const pi = new PiRig();
  pi.plug(Scd4xEmulator);
  pi.configure(SCD4X);
  const reporting = (fault) =>
    running({ sensors: { 'b12/wall': { sample: { co2: 640 }, ageSeconds: 3, fault } } });
  expect(await pi.on('sensor', reporting(null))).toBe('ok: The service read 640 ppm, 3 s ago.');
  expect(await pi.on('sensor', reporting('It has gone silent.'))).toMatch(/^failure: It has gone silent/);
  expect(await pi.on('sensor', running())).toMatch(/^warning: .*casement reload/);
  expect(await pi.on('sensor', { service: { is: 'unreachable', reason: 'No.' } })).toMatch(
    /^warning: Not read/,
  );
  expect(pi.written).toEqual([]);
});

test("a bus must exist, and be open to the service's user although root asks", async () => {
  const pi = new PiRig();
  pi.configure(SCD4X);
  expect(await pi.on('I2C', running())).toBe('ok: casement may use /dev/i2c-1.');
  pi.chmod('/dev/i2c-1', 0o640);
  expect(await pi.on('I2C', running())).toMatch(/^failure: The user casement may not use/);
  pi.chmod('/dev/i2c-1', 0o660);
  pi.write('/etc/group', `i2c:x:${pi.machine.stat('/').gid}:pi\n`);
  expect(await pi.on('I2C', running())).toMatch(/^failure: The user casement may not use/);
  pi.remove('/dev/i2c-1');
  pi.remove('/sys/class/i2c-dev');
  expect(await pi.on('I2C', running())).toMatch(/^failure: .*do_i2c 0/);
});

test("an SCD30 is warned off the Pi's own I2C controller", async () => {
  const pi = new PiRig();
  pi.addBus(3, '3.i2c');
  pi.configure({ sensors: { a: { driver: 'scd30' }, b: { driver: 'scd30', bus: 3 } } });
  expect(await pi.on('I2C bus 1', running())).toMatch(/warning: .*dtoverlay=i2c-gpio/);
  expect(await pi.on('I2C bus 3', running())).not.toContain('warning');
});

test('a serial port must exist, have no console, and keep its name', async () => {
  const pi = new PiRig();
  pi.plug(Mhz19Emulator, { warmUpMs: 0 });
  pi.configure(mhz19());
  expect(await pi.on('serial', running())).toMatch(/^failure: There is no .*do_serial_hw 0/);
  pi.addPort('/dev/serial0', 'ttyS0');
  pi.write('/sys/class/tty/console/active', 'ttyS0 tty1\n');
  expect(await pi.on('serial')).toMatch(/^failure: .*login console.*do_serial_cons 1/);
  expect(await pi.on('sensor')).toMatch(/^warning: Not read/);
  pi.addPort('/dev/serial/by-id/usb-ftdi', 'ttyUSB0');
  pi.configure(mhz19('/dev/ttyUSB0'));
  expect(await pi.on('serial')).toMatch(/warning: .*Name it \/dev\/serial\/by-id\/usb-ftdi/);
});

test("on a Pi 5, serial0 is judged as the header's port, and not as the debug console", async () => {
  const pi = new PiRig();
  pi.plug(Mhz19Emulator, { warmUpMs: 0 });
  pi.addPort('/dev/serial0', 'ttyAMA10');
  pi.write('/sys/class/tty/console/active', 'ttyAMA10 tty1\n');
  pi.configure(mhz19());
  expect(await pi.on('serial', running())).toMatch(/^failure: There is no \/dev\/ttyAMA0.*do_serial_hw 0/);
  pi.write('/dev/ttyAMA0', '', 0o660);
  expect(await pi.on('serial')).toBe('ok: casement may use /dev/ttyAMA0.');
  expect(await pi.on('sensor')).toBe('ok: It reads 800 ppm.');
});

test('only the packages that the site needs must load', async () => {
  const pi = new PiRig();
  pi.configure({ ...SCD4X, ...heating(22, false) });
  const loadPackage = () => {
    throw Object.assign(new Error('Cannot find module\nRequire stack'), { code: 'MODULE_NOT_FOUND' });
  };
  const { findings } = await pi.examine({ ...running(), loadPackage });
  expect(findings.filter(({ level }) => level === 'failure')).toMatchObject(
    ['i2c-bus', 'onoff', 'koffi'].map((name) => ({
      subject: `package ${name}`,
      fix: expect.stringContaining('apt install'),
    })),
  );
});

test('a site does without onoff where the character device can serve', async () => {
  const pi = new PiRig();
  pi.configure(heating(22, false));
  const { sysfs } = pi.context().gpioBackends;
  const loadPackage = (name) => {
    if (name === 'onoff') throw new Error('Could not locate the bindings file.');
  };
  const changes = { loadPackage, gpioBackends: { sysfs, chardev: sysfs } };
  expect(await pi.on('package', changes)).not.toContain('failure');
  pi.configure(heating(22, false), { gpioBackend: 'sysfs' });
  expect(await pi.on('package onoff', changes)).toMatch(/^failure: .*never compiled.*--allow-scripts/);
});

test('the GPIO chip is found without opening a line', async () => {
  const pi = new PiRig();
  pi.configure(heating(22, false));
  expect(await pi.on('GPIO')).toBe('ok: casement may use /sys/class/gpio/export.');
  pi.write('/dev/gpiochip0', '', 0o600);
  const { sysfs, chardev } = pi.context().gpioBackends;
  expect(await pi.on('GPIO', { gpioBackends: { sysfs: chardev, chardev: sysfs } })).toMatch(
    /^failure: .*may not use \/dev\/gpiochip0/,
  );
  pi.configure(heating(22, false), { gpioChip: 'pl061' });
  expect(await pi.on('GPIO')).toMatch(/^failure: .*no chip is labelled pl061.*pinctrl-bcm2711/);
});

test.each([
  [22, false, '', /^$/],
  [8, true, '', /^$/],
  [9, true, '', /^warning: .*"gpio=9=op,dh".*3\.3 V/],
  [8, false, '', /^warning: .*"gpio=8=op,dl".*ground/],
  [14, false, '', /^warning: .*"gpio=14=op,dl"/],
  [22, true, 'gpio=17,20-23=op,dh', /^$/],
  [22, true, '[cm5]\nx=1\n[all]\r\ngpio=22=op,dh\r\n', /^$/],
  [22, true, '#gpio=22=op,dh\ngpio=2=op,dh\n[cm5]\ngpio=22=op,dh', /^warning/],
  [22, true, 'gpio=22=op,dh\ngpio=22=dl', /^failure: .*energises/],
  [22, false, 'gpio=22=op,dh', /^failure: .*"gpio=22=op,dl"/],
])(
  'at power-on, pin %i with activeLow %s and config.txt %j gives %s',
  async (pin, activeLow, config, expected) => {
    const pi = new PiRig();
    pi.write('/boot/firmware/config.txt', config);
    pi.configure(heating(pin, activeLow));
    expect(await pi.on(`GPIO ${pin}`)).toMatch(expected);
  },
);
