import { chmodSync, lstatSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readSite } from '../../../src/config/read-site.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { BLINDING, SITE, STRICTER, startGateway } from './rollout-rig.ts';

test('a change is in force on trial, and reaches the file only once it has passed', async () => {
  const { clock, siteFile, take, limit, text } = await startGateway();
  chmodSync(siteFile, 0o600);
  expect([await take('check'), limit()]).toEqual(['ready', 1000]);
  expect([await take('try'), await take('keep'), limit(), text()]).toEqual([
    'on trial',
    'on trial',
    900,
    SITE,
  ]);
  await expect(take('check', STRICTER, 'r2')).rejects.toThrow(/Another rollout/);
  await clock.advance(4 * MINUTE_MS);
  expect([await take('watch'), await take('keep')]).toEqual(['passed', 'kept']);
  await clock.advance(10 * MINUTE_MS);
  expect([limit(), readSite(siteFile).rooms.hall.comfort.co2Ppm]).toEqual([900, 900]);
  expect(text()).toContain('// the wet one');
  expect([lstatSync(siteFile).isSymbolicLink(), statSync(siteFile).mode & 0o777]).toEqual([true, 0o600]);
  expect(await take('check')).toBe('unchanged');
});

test('a gateway rolls back by itself when its coordinator falls silent', async () => {
  const { clock, take, limit } = await startGateway();
  await take('try');
  await clock.advance(3 * MINUTE_MS);
  await take('watch');
  await clock.advance(4.9 * MINUTE_MS);
  expect(limit()).toBe(900);
  await clock.advance(0.2 * MINUTE_MS);
  expect(limit()).toBe(1000);
  await expect(take('keep')).rejects.toThrow(/rolled back, as its coordinator fell silent/);
});

test('a gateway rolls back by itself when it turns unhealthy', async () => {
  const { gateway, clock, take, text } = await startGateway();
  await take('try', BLINDING);
  await clock.advance(4 * MINUTE_MS);
  await expect(take('keep')).rejects.toThrow(/rolled back, as room lab has .*co2/);
  expect([gateway.stateOf('lab').co2, text()]).toEqual([expect.any(Number), SITE]);
});

test('an edit by hand is never overwritten or undone', async () => {
  const { clock, siteFile, take, reload, limit, text } = await startGateway();
  const edited = SITE.replace('"usual" }', '"usual", "comfort": { "co2Ppm": 1100 } }');
  await take('try');
  await clock.advance(4 * MINUTE_MS);
  writeFileSync(siteFile, edited);
  await expect(take('keep')).rejects.toThrow(/edited during the trial/);
  await reload(edited);
  await clock.advance(10 * MINUTE_MS);
  expect([limit(), text()]).toEqual([1100, edited]);
  writeFileSync(siteFile, SITE);
  await expect(take('check')).rejects.toThrow(/edits that are not in force/);
});

test.each([
  [{ fleet: { keys: [`ed25519:${'A'.repeat(43)}`] } }, /cannot change "fleet"/],
  [{ fleet: null }, /cannot change "fleet"/],
  [{ rooms: { '*': { serviceLock: null } } }, /service lock of room hall/],
  [{ rooms: { hall: null } }, /service lock of room hall/],
  [{ templates: { usual: { serviceLock: true } } }, /service lock of room lab/],
  [{ rooms: { hall: { window: { travelSeconds: 9 } } } }, /hall is locked/],
  [{ rooms: { lab: null } }, /lab is locked/],
  [{ rooms: { lab: { volumeM3: 'big' } } }, /volumeM3 must be a number/],
])('refuses %j', async (patch, reason) => {
  const { gateway, take, loaded } = await startGateway();
  await gateway.lock('lab', true);
  await expect(take('try', patch)).rejects.toThrow(reason);
  expect(loaded).toEqual([]);
});

test('refuses a change that would make the site file too large to start on', async () => {
  const comment = `/*${' '.repeat(4 * 1024 * 1024 - SITE.length - 20)}*/`;
  const { take } = await startGateway(comment + SITE);
  await expect(take('check')).rejects.toThrow(/over 4 MB/);
});

test('a rollback waits while it would change the motors of a locked room', async () => {
  const { gateway, clock, siteFile, take } = await startGateway();
  await take('try', { rooms: { lab: { window: { travelSeconds: 9 } } } });
  await gateway.lock('lab', true);
  await clock.advance(10 * MINUTE_MS);
  expect(gateway.site.rooms.lab.window.travelSeconds).toBe(9);
  await gateway.lock('lab', false);
  await clock.advance(5 * MINUTE_MS);
  expect(gateway.site).toEqual(readSite(siteFile));
});

test('a change that fails once it is in force is rolled back', async () => {
  const { gateway, clock, take, limit } = await startGateway();
  const stop = gateway.onSiteChange(() => {
    stop();
    throw new Error('no luck');
  });
  await expect(take('try')).rejects.toThrow(/no luck/);
  await clock.advance(2000);
  expect(limit()).toBe(1000);
});
