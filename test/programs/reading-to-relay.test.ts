import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Air } from '../../src/drivers/emulation.ts';
import { GpioRig, gpioOutputs, PINS } from '../support/gpio-rig.ts';
import { startI2cRig } from '../support/i2c-rig.ts';
import { Installation, mqttRoom } from '../support/installation.ts';
import { withAlarm } from '../support/observer.ts';
import { eventually, temporaryFolder } from '../support/processes.ts';
import { startSerialRig } from '../support/serial-rig.ts';

const QUICK = { intervalSeconds: 1, medianOf: 1 };

function expectNeverBothWindowRelays(gpio: GpioRig): void {
  expect(gpio.timeline().filter((on) => on.includes(PINS.open) && on.includes(PINS.close))).toEqual([]);
}

test('an SCD4x on i2c-bus drives the window and heating relays through onoff', async () => {
  const air: Air = { co2Ppm: 1800, temperatureC: 21.5, humidityPercent: 48 };
  const i2c = await startI2cRig(() => air, { measurementPeriodMs: 200 });
  onTestFinished(i2c.close);
  const sensors = { wall: { driver: 'scd4x', ...QUICK } };
  const installation = new Installation({ rooms: { lab: { sensors, ...gpioOutputs(0.5) } } });
  Object.assign(installation.env, i2c.env);
  const gpio = new GpioRig(installation);
  const { observer } = await installation.startObserved();

  await observer.stateBecomes({ co2: 1800, window: 1, alarms: [] });
  await eventually(() => expect(gpio.switchedOn()).toContain(PINS.open));
  Object.assign(air, { co2Ppm: 450, temperatureC: 12 });
  await eventually(() =>
    expect(
      gpio
        .switchedOn()
        .filter((pin) => pin !== PINS.heat)
        .at(-1),
    ).toBe(PINS.close),
  );
  await eventually(() => expect(gpio.pinsOn()).toEqual([PINS.heat]));
  expectNeverBothWindowRelays(gpio);
});

test('an MH-Z19 on serialport opens the window, after a full close has found its position', async () => {
  const serial = await startSerialRig(() => ({ co2Ppm: 1800, temperatureC: 21.5, humidityPercent: 48 }));
  onTestFinished(serial.close);
  const sensors = { door: { driver: 'mhz19', path: serial.path, warmUpSeconds: 0, ...QUICK } };
  const installation = new Installation({ rooms: { lab: { sensors, window: gpioOutputs(0.5).window } } });
  const gpio = new GpioRig(installation);
  const { observer } = await installation.startObserved();

  await observer.stateBecomes({ co2: 1800, window: 1, alarms: [] });
  await eventually(() => expect([gpio.switchedOn(), gpio.pinsOn()]).toEqual([[PINS.close, PINS.open], []]));
});

test("on a Pi 5, /dev/serial0 reaches the sensor on the header's pins, and not the debug connector", async () => {
  const devices = temporaryFolder();
  for (const [name, co2Ppm] of Object.entries({ ttyAMA0: 812, ttyAMA10: 1800 })) {
    const serial = await startSerialRig(() => ({ co2Ppm, temperatureC: 21.5, humidityPercent: 48 }));
    onTestFinished(serial.close);
    symlinkSync(serial.path, join(devices, `${name}.far`));
  }
  symlinkSync('ttyAMA10', join(devices, 'serial0'));
  const sensors = { door: { driver: 'mhz19', path: '/dev/serial0', warmUpSeconds: 0, ...QUICK } };
  const installation = new Installation({ rooms: { lab: { sensors } } });
  // The service gets a /dev of its own.
  const script = `set -e; touch "$0/null"; mount --bind /dev/null "$0/null"
    for name in ttyAMA0 ttyAMA10; do touch "$0/$name"; mount --bind "$0/$name.far" "$0/$name"; done
    mount --rbind "$0" /dev; exec "$@"`;
  installation.wrapper = ['unshare', '-rm', 'sh', '-c', script, devices];
  const { observer } = await installation.startObserved();
  await observer.stateBecomes({ co2: 812 });
});

test('no active-low pin goes low at a first start or a later one', async () => {
  // The lock holds back the first close, so any low level is a glitch.
  const lab = { ...mqttRoom('lab'), ...gpioOutputs(30), serviceLock: true };
  const installation = new Installation({ rooms: { lab } });
  const gpio = new GpioRig(installation);
  for (let start = 0; start < 2; start += 1) {
    const { service, observer } = await installation.startObserved();
    await observer.nextState();
    await service.end('SIGTERM');
  }
  expect(new Set(gpio.writes().map(({ pin }) => pin))).toEqual(new Set(Object.values(PINS)));
  expect(gpio.switchedOn()).toEqual([]);
});

test('reversals in mid-travel never have both relays on', async () => {
  const installation = new Installation({
    rooms: { lab: { ...mqttRoom('lab'), window: gpioOutputs(2).window } },
  });
  const gpio = new GpioRig(installation);
  const { observer } = await installation.startObserved();
  for (const window of [1, 0, 1, 0]) {
    const runs = gpio.switchedOn().length;
    await observer.command({ window });
    await eventually(() => expect(gpio.switchedOn().slice(runs)).toContain(window ? PINS.open : PINS.close));
  }
  expectNeverBothWindowRelays(gpio);
});

test('a pin that another program unexports is taken again', async () => {
  const lab = { ...mqttRoom('lab'), window: gpioOutputs(0.2).window };
  const installation = new Installation({ rooms: { lab } });
  const gpio = new GpioRig(installation);
  const { observer } = await installation.startObserved();
  gpio.unexport(PINS.open);
  await observer.command({ window: 1 });
  await observer.stateBecomes(withAlarm('window-fault', /GPIO 17/));
  await eventually(() => expect(gpio.switchedOn()).toContain(PINS.open));
  await observer.stateBecomes({ alarms: [] });
});
