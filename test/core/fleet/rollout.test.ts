import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { parseSite, readSite } from '../../../src/config/read-site.ts';
import { rollOut } from '../../../src/fleet/rollout/coordinator.ts';
import { Trials } from '../../../src/fleet/rollout/trials.ts';
import { Building } from '../../../src/simulation/building.ts';
import { openVirtualGateway } from '../../../src/simulation/virtual-gateway.ts';
import { generateWeather } from '../../../src/simulation/weather.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { eventually, temporaryFolder } from '../../support/processes.ts';
import { FleetRig, key, namesOf } from './rig.ts';

const SITE = `{
  "fleet": {},
  "templates": { "usual": { "sensors": { "wall": { "driver": "simulated" } }, "window": { "driver": "simulated" } } },
  "rooms": {
    "lab": { "template": "usual" }, // the wet one
    "hall": { "template": "usual", "serviceLock": true }
  }
}`;
const STRICTER = { rooms: { '*': { comfort: { co2Ppm: 900 } } } };
const BLINDING = { rooms: { lab: { sensors: { wall: { ignore: ['co2'] } } } } };
const weather = generateWeather();

/** A real gateway in virtual time, whose site file is a link. */
async function startGateway(text = SITE) {
  const folder = temporaryFolder();
  const siteFile = join(folder, 'site.json');
  writeFileSync(join(folder, 'real.json'), text);
  symlinkSync('real.json', siteFile);
  const clock = new VirtualClock(Date.parse('2027-01-11T10:00Z'));
  const site = readSite(siteFile);
  const gateway = await openVirtualGateway(site, clock, new Building(site, weather, clock));
  const loaded = [];
  const reload = (siteText) => {
    loaded.push(siteText);
    return gateway.reload(parseSite(siteText, siteFile));
  };
  const trials = new Trials({
    gateway,
    clock,
    log: silentLog,
    siteFile,
    reload,
    checkReload: async () => {},
  });
  onTestFinished(() => trials.close());
  gateway.start();
  await clock.advance(2 * MINUTE_MS);
  const take = async (step, patch = STRICTER, rollout = 'r1') => {
    const given = {
      step,
      rollout,
      patch: JSON.stringify(patch),
      trialMs: 4 * MINUTE_MS,
      leaseMs: 5 * MINUTE_MS,
    };
    return (await trials.tool.onTree(null, { name: 'a', args: trials.tool.checkArguments(given) }))[1];
  };
  const limit = () => gateway.site.rooms.lab.comfort.co2Ppm;
  return {
    gateway,
    clock,
    siteFile,
    trials,
    loaded,
    reload,
    take,
    limit,
    text: () => readFileSync(siteFile, 'utf8'),
  };
}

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

/** Virtual time runs on every gateway for as long as the test does. */
async function fleetOf(texts) {
  const rig = await FleetRig.start();
  const gateways = [];
  for (const [at, name] of namesOf(texts.length).entries()) {
    gateways.push(await startGateway(texts[at]));
    await rig.join([name], { signedTools: { rollout: gateways[at].trials.tool } });
  }
  const client = await rig.client();
  const pass = async (ms) => {
    for (const { clock } of gateways) await clock.advance(ms);
  };
  const coordinator = {
    run: (...args) => client.run(...args),
    clock: { after: (ms, action) => void pass(ms).then(action) },
  };
  const waves = [];
  const options = { key, canaries: 2, trialMs: 2 * MINUTE_MS, onTrial: (wave) => waves.push(wave) };
  const roll = (patch, more = {}) => rollOut(coordinator, { ...options, patch, ...more });
  return { rig, gateways, waves, roll };
}

test('a rollout goes to a few, then to the rest, and is kept by all', async () => {
  const { gateways, waves, roll } = await fleetOf(Array(4).fill(SITE));
  expect(await roll(STRICTER, { checkOnly: true })).toMatchObject({
    outcome: 'checked',
    changed: namesOf(4),
  });
  expect(await roll(STRICTER)).toMatchObject({ outcome: 'kept', changed: namesOf(4), faults: [] });
  expect(waves).toEqual([
    ['g00', 'g02'],
    ['g01', 'g03'],
  ]);
  for (const { siteFile } of gateways) expect(readSite(siteFile).rooms.lab.comfort.co2Ppm).toBe(900);
});

test('one gateway that cannot take it stops it before any tries', async () => {
  const { rig, gateways, roll } = await fleetOf([SITE, SITE.replace('"lab"', '"gym"')]);
  const patch = { rooms: { lab: { volumeM3: 90 } } };
  expect(await roll(patch)).toMatchObject({ outcome: 'refused', faults: [{ gateway: 'g01' }] });
  rig.kill('g01');
  await eventually(async () => expect((await roll(patch)).faults[0].reason).toBe('It is offline.'));
  expect(gateways.flatMap(({ loaded }) => loaded)).toEqual([]);
  expect(await roll(patch, { skipOffline: true })).toMatchObject({ outcome: 'kept', skipped: ['g01'] });
});

const WITH_SPARE = SITE.replace('"usual" }', '"usual", "sensors": { "door": { "driver": "simulated" } } }');

test.each([
  ['a canary', [SITE, WITH_SPARE, WITH_SPARE], [2, 2, 0], 'g00'],
  ['one of the rest', [WITH_SPARE, WITH_SPARE, SITE], [2, 2, 2], 'g02'],
])('when %s turns unhealthy, all that tried it roll back', async (_, texts, reloads, culprit) => {
  const { gateways, roll } = await fleetOf(texts);
  expect(await roll(BLINDING)).toMatchObject({ outcome: 'rolled back', faults: [{ gateway: culprit }] });
  expect(gateways.map(({ loaded }) => loaded.length)).toEqual(reloads);
  for (const { gateway, siteFile } of gateways) expect(gateway.site).toEqual(readSite(siteFile));
  expect(gateways.map(({ text }) => text())).toEqual(texts);
});
