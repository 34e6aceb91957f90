import * as v from 'valibot';
import { expect, test } from 'vitest';
import { Bme280Emulator } from '../../../src/drivers/bme280/emulator.ts';
import { detectSensors } from '../../../src/drivers/detect.ts';
import { Ds18b20Emulator } from '../../../src/drivers/ds18b20/emulator.ts';
import { Mhz19Emulator } from '../../../src/drivers/mhz19/emulator.ts';
import { sensorOptions } from '../../../src/drivers/options.ts';
import { Scd4xEmulator } from '../../../src/drivers/scd4x/emulator.ts';
import { Scd30Emulator } from '../../../src/drivers/scd30/emulator.ts';
import { Sht3xEmulator } from '../../../src/drivers/sht3x/emulator.ts';
import { Sht4xEmulator } from '../../../src/drivers/sht4x/emulator.ts';
import { BankRig } from './bank-rig.ts';

function detect(rig: BankRig, faults: string[] = []): Promise<object[]> {
  const { clock, ports } = rig;
  const onFault = (fault: string): number => faults.push(fault);
  return rig.finish(detectSensors({ clock, ports, onFault, i2cBuses: [3], serialPaths: ['/dev/ttyUSB0'] }));
}

test.each([false, true])(
  'finds every chip and changes none (SCD4x measuring: %s)',
  async (alreadyMeasuring) => {
    const rig = new BankRig();
    const scd4x = rig.plug(Scd4xEmulator, { alreadyMeasuring });
    const mhz19 = rig.plug(Mhz19Emulator);
    const sht4x = rig.plug(Sht4xEmulator, 0x44);
    rig.plug(Sht3xEmulator, 0x45);
    rig.plug(Scd30Emulator);
    rig.plug(Bme280Emulator, 0x77);
    rig.plug(Ds18b20Emulator);
    rig.plug(Ds18b20Emulator, 'w1_bus_master1');
    const found = await detect(rig);
    expect(found).toEqual([
      { driver: 'bme280', bus: 3, address: 0x77 },
      { driver: 'ds18b20', id: '28-0316a2795aff' },
      { driver: 'mhz19', path: '/dev/ttyUSB0' },
      { driver: 'scd4x', bus: 3 },
      { driver: 'scd30', bus: 3 },
      { driver: 'sht3x', bus: 3, address: 0x45 },
      { driver: 'sht4x', bus: 3, address: 0x44 },
    ]);
    expect(found.every((entry) => v.is(sensorOptions, entry))).toBe(true);
    expect(new Set(rig.written)).toEqual(new Set(['D0', 'D1 00', 'E4 B8', '30 93', 'F3 2D', '89']));
    expect([scd4x.selfCalibration, mhz19.selfCalibration, sht4x.heaterPulses]).toEqual([true, true, 0]);
    expect(() => mhz19.open()).not.toThrow();
  },
);

test.each([0x00, 0xff])(
  'chips that acknowledge everything and answer %i are not taken for sensors',
  async (byte) => {
    const rig = new BankRig();
    for (const address of [0x44, 0x45, 0x46, 0x61, 0x62, 0x76, 0x77]) {
      rig.chips.push({
        address,
        write: async () => {},
        read: async (length) => new Uint8Array(length).fill(byte),
      });
    }
    rig.plug(Mhz19Emulator).fault = { garbage: Buffer.from('login: ') };
    expect(await detect(rig)).toEqual([]);
  },
);

test('a hung chip and a failing bus do not end the search', async () => {
  const rig = new BankRig();
  rig.plug(Bme280Emulator).fault = 'hang';
  rig.plug(Scd4xEmulator);
  rig.ports.oneWire.list = () => Promise.reject(new Error('Permission denied.'));
  const faults: string[] = [];
  expect(await detect(rig, faults)).toEqual([{ driver: 'scd4x', bus: 3 }]);
  expect(faults).toContain('Could not look for "ds18b20" sensors: Permission denied.');
});
