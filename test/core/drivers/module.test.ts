import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import site from '../../../examples/driver/site.json' with { type: 'json' };
import { BankRig, type Opened, scriptedChip } from './bank-rig.ts';

const GOOD = 'export const read = () => ({ co2: 600, rain: true, humidity: null });';

/** A thread runs on real time. */
function until(check: () => unknown): Promise<unknown> {
  return vi.waitFor(check, { timeout: 20_000, interval: 5 });
}

async function open(siteFolder: string, entry: object): Promise<Opened & { rig: BankRig }> {
  const rig = new BankRig({ siteFolder });
  const opened = await rig.open({ driver: 'module', ...entry });
  onTestFinished(() => opened.subscription.unsubscribe());
  return { rig, ...opened };
}

async function openSource(source: string | undefined, file = 'chip.mjs') {
  const folder = mkdtempSync(join(tmpdir(), 'casement module #'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const write = (text: string): void => writeFileSync(join(folder, file), text);
  if (source !== undefined) write(source);
  return { folder, write, ...(await open(folder, { file, options: { firstPpm: 500 } })) };
}

test('the example site reads its file', async () => {
  const { samples } = await open('examples/driver', site.rooms.office.sensors.desk);
  await until(() => expect(samples).toEqual([{ co2: 1400, temperature: 21.5 }]));
});

test("the example for I2C hears of a missing chip, and then reads the datasheet's -25 °C", async () => {
  const { rig, samples, faults } = await open('examples/driver', { file: './tmp102.mjs' });
  await until(() =>
    expect(faults).toEqual(['The driver ./tmp102.mjs failed: No answer at I2C address 0x48.']),
  );
  rig.chips.push(scriptedChip(0x48, { '00': 'E7 00' }));
  await rig.clock.advance(1000);
  await until(() => expect(samples).toEqual([{ temperature: -25 }]));
});

test('an ES module may be a plain .js file', async () => {
  const { samples } = await openSource(GOOD, 'my-chip.js');
  await until(() => expect(samples).toEqual([{ co2: 600, rain: 1 }]));
});

test('a CommonJS module is started once with its options, and read at the interval', async () => {
  const source =
    'let ppm; module.exports = { start({ options }) { ppm = options.firstPpm; }, read: () => ({ co2: ppm++ }) };';
  const { rig, samples, sampleTimesMs } = await openSource(source, 'chip.js');
  await until(() => expect(samples).toHaveLength(1));
  await rig.clock.advance(10_000);
  await until(() => expect(samples).toEqual([{ co2: 500 }, { co2: 501 }]));
  expect(sampleTimesMs).toEqual([0, 10_000]);
});

test.each([
  [undefined, 'Cannot find the driver'],
  ['export const read = (;', 'Unexpected token'],
  ['import "not-installed";', 'not-installed'],
  ['export const measure = 1;', 'exports no "read" function'],
  ['export function start() { throw new Error("no power"); } export function read() {}', 'no power'],
  ['export async function read() { throw "bare text"; }', 'bare text'],
  ['export const read = () => new Promise(() => setTimeout(() => { throw new Error("late"); }));', 'late'],
  ['export const read = () => process.exit(0);', 'It exited'],
  ['export function read() { for (const all = []; ; ) all.push(Array(1e5).fill(0)); }', 'memory limit'],
  ['export const read = () => 600;', 'must return an object'],
  ['export const read = () => ({ CO2: 600 });', 'Did you mean "co2"?'],
  ['export const read = () => ({ co2: "600" });', '"co2" must be a finite number'],
  ['export const read = () => ({ co2: NaN });', '"co2" must be a finite number'],
  ['export const read = () => ({ fire: "false" });', '"fire" must be true or false'],
])('%s is reported as "%s", and works once it is mended', async (source, fault) => {
  const { rig, write, samples, faults } = await openSource(source);
  await until(() => expect(faults).toEqual([expect.stringContaining(fault)]));
  write(GOOD);
  await rig.clock.advance(1000);
  await until(() => expect(samples).toEqual([{ co2: 600, rain: 1 }]));
});

test.each(['for (;;);', 'await new Promise(() => {});'])(
  'a module that hangs in %s is replaced',
  async (hang) => {
    const source = `export async function read({ i2c }) { await i2c(1).write(1, [7]).catch(() => {}); ${hang} }`;
    const { rig, write, samples, faults } = await openSource(source);
    await until(() => expect(rig.written).toEqual(['07']));
    write(GOOD);
    await rig.clock.advance(31_000);
    expect(faults).toEqual(['The driver chip.mjs failed: It gave no answer in 30 seconds.']);
    await until(() => expect(samples).toHaveLength(1));
  },
);

test('a module stuck in a system call is not started again until that ends, so threads do not pile up', async () => {
  const source = `import { readFile } from 'node:fs/promises';
    export function read({ i2c }) {
      return Promise.all([readFile(new URL('pipe', import.meta.url)), i2c(1).write(1, [7]).catch(() => {})]);
    }`;
  const { rig, folder, write, samples, faults } = await openSource(undefined);
  await until(() => expect(faults).toHaveLength(1));
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  write(source);
  await rig.clock.advance(1000);
  await until(() => expect(rig.written).toEqual(['07']));
  for (let minute = 0; minute < 5; minute++) {
    await rig.clock.advance(60_000);
    await setTimeout(60);
  }
  expect(rig.written).toEqual(['07']);
  write(GOOD);
  await writeFile(join(folder, 'pipe'), '');
  await until(async () => {
    await rig.clock.advance(1000);
    expect(samples).not.toEqual([]);
  });
});
