import { constants } from 'node:os';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { missingPackage } from '../../../src/common/optional-package.ts';
import type { Ports } from '../../../src/drivers/ports.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

beforeEach(() => {
  vi.resetModules();
});

async function portsWith(packageName: string, load: () => object): Promise<Ports> {
  vi.doMock(packageName, load);
  onTestFinished(() => vi.doUnmock(packageName));
  const { hardwarePorts } = await import('../../../src/drivers/hardware-ports.ts');
  return hardwarePorts(new VirtualClock());
}

function notInstalled(): never {
  throw new Error('not installed');
}

test('a missing package is named when it is first needed', async () => {
  const withoutI2c = await portsWith('i2c-bus', notInstalled);
  await expect(withoutI2c.i2c(1).read(0x62, 3)).rejects.toThrow('package "i2c-bus" does not load');
  const withoutSerial = await portsWith('serialport', notInstalled);
  await expect(withoutSerial.serial('/no/port', 9600)).rejects.toThrow('package "serialport" does not load');
});

test.each([
  [
    { message: 'Could not locate the bindings file. Tried:\n → build/a.node' },
    /never compiled.*--allow-scripts=/,
  ],
  [
    { message: "The module 'a.node'\nwas compiled using\nNODE_MODULE_VERSION 115." },
    /another version.*npm rebuild/,
  ],
  [{ message: "Module did not self-register: 'a.node'." }, /another version.*npm rebuild/],
  [
    { message: "Cannot find module 'onoff'\nRequire stack", code: 'MODULE_NOT_FOUND' },
    /is missing.*apt install/,
  ],
  [{ message: "Cannot find package 'onoff'", code: 'ERR_MODULE_NOT_FOUND' }, /is missing.*apt install/],
  [{ message: 'a.node: invalid ELF header\nat load' }, /does not load \(a\.node: invalid ELF header\)/],
])('the cause of %j is given on one line', (error, explanation) => {
  const { message } = missingPackage('onoff', Object.assign(new Error(), error));
  expect(message).toMatch(explanation);
  expect(message).not.toContain('\n');
});

test('all users of a bus share one queue', async () => {
  const ports = await portsWith('i2c-bus', notInstalled);
  expect(ports.i2c(1)).toBe(ports.i2c(1));
  expect(ports.i2c(1)).not.toBe(ports.i2c(3));
});

test.each([
  [-constants.errno.EACCES, 'to the "i2c" group'],
  [-constants.errno.ENXIO, 'No answer at address 0x62'],
  [constants.errno.EBUSY, 'A kernel driver has claimed address 0x62'],
  [-constants.errno.ETIMEDOUT, 'failed: as the system put it'],
])('I2C errno %i is explained, and the bus is opened afresh', async (errno, explanation) => {
  const close = vi.fn(async () => {});
  const i2cRead = (): Promise<never> =>
    Promise.reject(Object.assign(new Error('as the system put it'), { errno }));
  const openPromisified = vi.fn(async () => ({ i2cRead, close }));
  const bus = (await portsWith('i2c-bus', () => ({ openPromisified }))).i2c(1);
  await expect(bus.read(0x62, 3)).rejects.toThrow(explanation);
  await expect(bus.read(0x62, 3)).rejects.toThrow(explanation);
  expect(openPromisified).toHaveBeenCalledTimes(2);
  expect(close).toHaveBeenCalledTimes(2);
});
