import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as v from 'valibot';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Air } from '../../src/drivers/emulation.ts';
import { hardwarePorts } from '../../src/drivers/hardware-ports.ts';
import { read as mhz19 } from '../../src/drivers/mhz19/driver.ts';
import { mhz19Options } from '../../src/drivers/mhz19/options.ts';
import type { Sample } from '../../src/drivers/sample.ts';
import { realClock } from '../../src/time/real-clock.ts';
import { type I2cRig, startI2cRig } from '../support/i2c-rig.ts';
import { type SerialRig, startSerialRig } from '../support/serial-rig.ts';

interface Heard {
  samples: Sample[];
  faults: string[];
}

const freshAir = (): Air => ({ co2Ppm: 812, temperatureC: 21.5, humidityPercent: 48 });
const eventually = (check: () => void): Promise<void> => vi.waitFor(check, { timeout: 25_000 });

describe('the i2c-bus package', () => {
  async function rigWith(air: Air): Promise<I2cRig> {
    const rig = await startI2cRig(() => air, { measurementPeriodMs: 200, alreadyMeasuring: true });
    onTestFinished(rig.close);
    return rig;
  }

  function runDriver(rig: I2cRig, busNumber: number): Heard {
    const heard: Heard = { samples: [], faults: [] };
    const script = join(import.meta.dirname, '../support/print-scd4x.ts');
    const child = spawn(process.execPath, ['--import', 'tsx', script, String(busNumber)], {
      env: { ...process.env, ...rig.env },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    onTestFinished(() => void child.kill());
    createInterface(child.stdout).on('line', (line) => {
      const { sample, fault } = JSON.parse(line);
      if (sample) heard.samples.push(sample);
      else heard.faults.push(fault);
    });
    return heard;
  }

  test('reads an SCD4x that was left measuring', async () => {
    const air = freshAir();
    const rig = await rigWith(air);
    const { samples, faults } = runDriver(rig, 1);
    await eventually(() =>
      expect(samples[0]).toEqual({
        co2: 812,
        temperature: expect.closeTo(21.5),
        humidity: expect.closeTo(48),
      }),
    );
    air.co2Ppm = 1450;
    await eventually(() => expect(samples.at(-1)?.co2).toBe(1450));
    expect(rig.chip.selfCalibration).toBe(false);
    expect(faults).toEqual([]);
  });

  test('names the address that does not answer, and finds the chip once it is plugged in', async () => {
    const rig = await rigWith(freshAir());
    rig.chip.unplug();
    const { samples, faults } = runDriver(rig, 1);
    await eventually(() => expect(faults[0]).toMatch(/No answer at address 0x62 on I2C bus 1/));
    rig.chip.replug();
    await eventually(() => expect(samples[0]?.co2).toBe(812));
  });

  test('says to enable I2C when the bus is missing', async () => {
    const { faults } = runDriver(await rigWith(freshAir()), 7);
    await eventually(() => expect(faults[0]).toMatch(/no \/dev\/i2c-7\. Enable I2C/));
  });
});

describe('the serialport package', () => {
  async function rigWith(air: Air): Promise<SerialRig> {
    const rig = await startSerialRig(() => air);
    onTestFinished(rig.close);
    return rig;
  }

  function runDriver(path: string): Heard {
    const heard: Heard = { samples: [], faults: [] };
    const options = v.parse(mhz19Options, { driver: 'mhz19', path, warmUpSeconds: 0, intervalSeconds: 1 });
    const subscription = mhz19(options, {
      clock: realClock,
      ports: hardwarePorts(realClock),
      onFault: (fault) => heard.faults.push(fault),
    }).subscribe((sample) => heard.samples.push(sample));
    onTestFinished(() => subscription.unsubscribe());
    return heard;
  }

  test('reads an MH-Z19 again after its adapter is unplugged and replugged', async () => {
    const air = freshAir();
    const rig = await rigWith(air);
    const { samples, faults } = runDriver(rig.path);
    await eventually(() => expect(samples[0]).toEqual({ co2: 812 }));

    await rig.unplug();
    await eventually(() => expect(faults.at(-1)).toContain(`There is no serial port ${rig.path}`));

    air.co2Ppm = 1450;
    await rig.replug();
    await eventually(() => expect(samples.at(-1)).toEqual({ co2: 1450 }));
    await eventually(() => expect(rig.chip.selfCalibration).toBe(false));
  });

  test('gives up the lock on a silent port, so that it can be opened again', async () => {
    const rig = await rigWith(freshAir());
    rig.chip.fault = 'silent';
    const { samples, faults } = runDriver(rig.path);
    await eventually(() => expect(faults[0]).toMatch(/No answer from the MH-Z19/));
    rig.chip.fault = undefined;
    await eventually(() => expect(samples[0]).toEqual({ co2: 812 }));
  });

  test('says so when the port is in use', async () => {
    const rig = await rigWith(freshAir());
    const ports = hardwarePorts(realClock);
    const link = await ports.serial(rig.path, 9600);
    onTestFinished(() => link.close());
    await expect(ports.serial(rig.path, 9600)).rejects.toThrow(/Another program/);
  });
});
