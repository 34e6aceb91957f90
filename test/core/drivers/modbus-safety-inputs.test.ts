import * as v from 'valibot';
import { expect, test, vi } from 'vitest';
import { EmulatedSerialPort } from '../../../src/drivers/emulated-serial-port.ts';
import { respondTo } from '../../../src/drivers/modbus/emulator.ts';
import { sensorOptions } from '../../../src/drivers/options.ts';
import { SensorBank } from '../../../src/drivers/sensor-bank.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

const registers = {
  co2: { table: 'input', register: 0 },
  wind: { table: 'input', register: 1 },
  fire: { table: 'coil', register: 0 },
};

async function poll(tables, seconds, options = {}) {
  const clock = new VirtualClock();
  const device = { answersTo: () => true, read: (table, address) => tables[table]?.[address] };
  const port = new EmulatedSerialPort((bytes) => respondTo(bytes, [device]));
  const bank = new SensorBank({ clock, ports: { serial: async () => port.open() } });
  const [samples, lost] = [[], []];
  const entry = v.parse(sensorOptions, { driver: 'modbus', line: '/dev/ttyUSB0', registers, ...options });
  const subscription = bank
    .open(entry, (_, quantities = []) => lost.push(...quantities))
    .subscribe((sample) => samples.push(sample));
  await vi.dynamicImportSettled();
  await clock.advance(seconds * 1000);
  subscription.unsubscribe();
  return { samples, lost };
}

test.each([
  [{ input: [600, 2], coil: [0] }, []],
  [{ input: [600, 0x7fff], coil: [0] }, ['wind']],
  [{ input: [600, 999], coil: [0] }, ['wind']],
  [{ input: [600, 2] }, ['fire']],
])('a device that holds %j withdraws %j, once', async (tables, lost) => {
  expect((await poll(tables, 30)).lost).toEqual(lost);
});

test("a fire does not wait for the warm-up of its device's CO2 chip", async () => {
  const { samples } = await poll({ input: [600, 2], coil: [1] }, 2, { warmUpSeconds: 180 });
  expect(samples).toEqual([{ fire: 1 }]);
});
