import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ACTUATOR_KINDS } from '../../../src/actuators/catalogue.ts';
import { switchLatchOff } from '../../../src/actuators/open.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { readPinMap, without } from '../../../src/safe-state/pin-map.ts';
import { pinMapOf } from '../../../src/safe-state/site-pins.ts';

test.each(Object.entries(ACTUATOR_KINDS))('%s has all that its declaration promises', async (name, kind) => {
  for (const schema of Object.values(kind.options)) expect(schema.entries.driver.literal).toBe(name);
  const { via } = kind.safeState;
  const driver = await kind.load?.();
  // Only a simulated device may have no safe state.
  expect(via === 'nothing').toBe(driver === undefined);
  if (!driver) return;
  expect('openChannel' in driver).toBe(kind.policy !== undefined);
  expect('openRelay' in driver).toBe(kind.policy === undefined);
  expect('switchOff' in driver).toBe(via === 'latch');
  if (via === 'remote' || ['level', 'position'].includes(kind.capability)) expect(kind.policy).toBeDefined();
  if (kind.capability === 'multi-switch') expect(driver.openRelay).toBeDefined();
});

test('a pin map that names no driver means the same 0–10 V channel, and can switch it off', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'casement-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const channels = [{ bus: 1, address: 0x58, channel: 1 }];
  writeFileSync(join(folder, 'pin-map.json'), JSON.stringify({ format: 1, outputs: [], channels }));
  const fan = { driver: 'gp8403', channel: 1, airflowM3PerHour: 400 };
  const site = parseSite(
    JSON.stringify({ rooms: { lab: { sensors: { air: { driver: 'simulated' } }, fan } } }),
    'site',
  );
  const stored = readPinMap(folder);
  expect(without(stored, pinMapOf(site)).channels).toEqual([]);

  const writes = [];
  const ports = {
    i2c: (bus) => ({ write: async (address, bytes) => writes.push([bus, address, ...bytes]) }),
  };
  expect(await switchLatchOff(stored.channels[0], ports)).toBe('0–10 V');
  expect(writes).toEqual([[1, 0x58, 0x04, 0, 0]]);
  await expect(switchLatchOff({ driver: 'gone' }, ports)).rejects.toThrow('No gone driver');
});
