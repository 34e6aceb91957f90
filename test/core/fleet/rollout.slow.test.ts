import { expect, test } from 'vitest';
import { readSite } from '../../../src/config/read-site.ts';
import { rollOut } from '../../../src/fleet/rollout/coordinator.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { eventually } from '../../support/processes.ts';
import { FleetRig, key, namesOf } from './rig.ts';
import { BLINDING, SITE, STRICTER, startGateway } from './rollout-rig.ts';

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
