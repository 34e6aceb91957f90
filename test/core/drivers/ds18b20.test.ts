import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as v from 'valibot';
import { expect, onTestFinished, test } from 'vitest';
import { BusLock } from '../../../src/drivers/bus-lock.ts';
import { Ds18b20Emulator } from '../../../src/drivers/ds18b20/emulator.ts';
import { ds18b20Options } from '../../../src/drivers/ds18b20/options.ts';
import { hardwareOneWire } from '../../../src/drivers/hardware-ports.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { BankRig } from './bank-rig.ts';
import { bytesOf } from './harness.ts';

const ENTRY = { driver: 'ds18b20', id: '28-0316a2795aff' };
const FILE_TEXT = '91 01 4b 46 7f ff 0f 10 25 : crc=25 YES\n91 01 4b 46 7f ff 0f 10 25 t=25062\n';

test('the emulator prints as the kernel does', async () => {
  const rig = new BankRig();
  rig.air.temperatureC = 25.0625;
  expect(await rig.finish(rig.plug(Ds18b20Emulator).readFile())).toBe(FILE_TEXT);
});

test.each([
  ['91 01 4b 46 7f ff 0f 10 25', 25.0625],
  ['5e ff 4b 46 7f ff 02 10 b6', -10.125],
  ['50 05 4b 46 7f ff 10 10 bd', 85],
  ['50 05 4b 46 7f ff 0c 10 1c', 'loses power'],
  ['ff 07 4b 46 7f ff 0c 10 a6', 'loses power'],
  ['00 00 00 00 00 00 00 00 00', 'stuck low'],
  ['ff ff ff ff ff ff ff ff ff', 'No answer'],
  ['91 00 4b 46 7f ff 0f 10 25', 'checksum'],
  ['', 'No answer'],
])('the scratchpad "%s" gives: %s', async (hex, expected) => {
  const rig = new BankRig();
  rig.plug(Ds18b20Emulator).fault = hex ? { scratchpad: bytesOf(hex) } : 'silent';
  const { samples, faults } = await rig.open(ENTRY);
  await rig.clock.advance(4000);
  expect([...samples, ...faults]).toEqual([
    typeof expected === 'number' ? { temperature: expected } : expect.stringContaining(expected),
  ]);
});

test('a true 0 °C is a reading, and readings resume after an unplugging', async () => {
  const rig = new BankRig();
  rig.air.temperatureC = 0;
  const chip = rig.plug(Ds18b20Emulator);
  chip.fault = 'unplugged';
  const { samples, faults } = await rig.open(ENTRY);
  await rig.clock.advance(MINUTE_MS);
  expect(faults[0]).toContain('There is no');
  chip.fault = undefined;
  await rig.clock.advance(MINUTE_MS);
  expect(samples[0]).toEqual({ temperature: 0 });
});

test('thirty probes queue for longer than a transfer may take, and all are read past one that hangs', async () => {
  const rig = new BankRig();
  const turns = new BusLock({
    busName: 'the bus',
    callTimeoutMs: 5000,
    clock: rig.clock,
    spare: { isTaken: false },
  });
  const { read } = rig.ports.oneWire;
  rig.ports.oneWire.read = (id) => turns.take(id, () => read(id));
  const probes = [];
  for (let index = 10; index < 40; index++) {
    const id = `28-0000000000${index}`;
    rig.plug(Ds18b20Emulator, id).fault = index === 10 ? 'hang' : undefined;
    probes.push(await rig.open({ ...ENTRY, id }));
  }
  await rig.clock.advance(5 * MINUTE_MS);
  const [hung, ...others] = probes;
  expect(hung.faults[0]).toContain('has hung');
  expect(others.flatMap(({ faults }) => faults)).toEqual([]);
  expect(Math.min(...others.map(({ samples }) => samples.length))).toBeGreaterThanOrEqual(9);
});

test('real reads that hang leave other file access free, however many there are', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'casement-w1-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const fileOf = (id: string): string => join(folder, id, 'w1_slave');
  const hungIds = ['a', 'b', 'c', 'd', 'e'];
  for (const id of [...hungIds, 'good']) mkdirSync(join(folder, id));
  // Opening a named pipe blocks until somebody writes to it.
  execFileSync('mkfifo', hungIds.map(fileOf));
  writeFileSync(fileOf('good'), FILE_TEXT);
  const clock = new VirtualClock();
  const bus = hardwareOneWire(clock, { isTaken: false }, folder);
  const readHung = async (id: string): Promise<void> => {
    const outcome = bus.read(id).catch(String);
    await clock.advance(5000);
    expect(await outcome).toMatch(/has hung|is stuck/);
  };

  for (let attempt = 0; attempt < 10; attempt++) await readHung('a');
  expect(await bus.read('good')).toBe(FILE_TEXT);
  await expect(bus.read('gone')).rejects.toThrow('There is no gone in');
  for (const id of hungIds) await readHung(id);
  expect(await readFile(fileOf('good'), 'ascii')).toBe(FILE_TEXT);
  for (const id of ['a', 'b']) await writeFile(fileOf(id), '');
});

test('an id cannot name another file', () => {
  expect(v.is(ds18b20Options, { ...ENTRY, id: '../28-0316a2795aff' })).toBe(false);
});
