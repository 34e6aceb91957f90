import { generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Coordinator } from '../../../src/fleet/budget/coordinator.ts';
import { askGateways, budgetToolOf, claimSchema } from '../../../src/fleet/budget/tool.ts';
import { CauseFinder } from '../../../src/reports/causes.ts';
import { FleetRig, key } from '../fleet/rig.ts';
import { startRooms } from './rig.ts';

// Only now, so that it finds the MQTT client that the rig has put in place.
const { fleetBudget } = await import('../../../src/cli/fleet/budget.ts');

const ROOMS = { a: { kw: 2 }, b: { kw: 2 }, c: { kw: 2 } };

async function startFleet() {
  const fleet = await FleetRig.start();
  const rigs = {
    cold: await startRooms({ shareKw: 4 }, ROOMS, { a: 17, b: 17, c: 17 }),
    plain: await startRooms(undefined, ROOMS, { a: 17, b: 17, c: 17 }),
    warm: await startRooms({ shareKw: 4 }, ROOMS, { a: 23, b: 23, c: 23 }),
  };
  for (const [name, rig] of Object.entries(rigs)) {
    await fleet.join([name], { signedTools: { budget: budgetToolOf(rig.gateway.plant) } });
    await rig.run(9);
  }
  return { fleet, ...rigs };
}

it.each([
  ['a pinned key', key, 3],
  ['another key', generateKeyPairSync('ed25519').privateKey, 2],
  ['no key', undefined, 2],
])('lends power over a broker only for a pinned key: %s', async (_, signer, heatersOn) => {
  const { fleet, cold, plain } = await startFleet();
  const client = await fleet.client();
  const coordinator = new Coordinator(async (id, grants) => {
    return (await askGateways(client, { key: signer }, claimSchema, id, grants)).answers;
  }, client.clock);
  for (let round = 0; round < 3; round += 1) await coordinator.round();
  expect([cold.on().length, plain.on().length]).toEqual([heatersOn, 3]);
});

it('checks a limit against the gateways, and names those that it does not count', async () => {
  const { fleet } = await startFleet();
  const folder = mkdtempSync(join(tmpdir(), 'casement-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const signWith = join(folder, 'key');
  writeFileSync(signWith, key.export({ type: 'pkcs8', format: 'pem' }));
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const check = (limitKw) => fleetBudget({ broker: fleet.url, deadline: 10, signWith, check: true, limitKw });
  await check(8);
  expect(log.mock.calls.flat()).toEqual([
    'Missing: plain. Its site file gives it no "shareKw". Its heating is not counted.',
    'The shares of 2 gateways add up to 8 kW.',
  ]);
  await expect(check(7)).rejects.toThrow('cold: "shareKw": 3.5');
  await expect(check(3)).rejects.toThrow('cannot cover the 4 kW');

  fleet.kill('warm');
  await expect(check(4)).rejects.toThrow('unproven, as 1 gateway may hold a share');
});

it("offers a gateway's own limit as its most, since a larger share would be refused", async () => {
  const { gateway } = await startRooms({ shareKw: 3, limitKw: 5 }, ROOMS, {});
  expect(gateway.plant.heatBudget.terms).toEqual({ shareWatts: 3000, reserveWatts: 2000, mostWatts: 5000 });
});

it('says why a gateway that has just started leaves its share unused', async () => {
  const { gateway, run, on } = await startRooms({ shareKw: 4 }, ROOMS, { a: 17, b: 17, c: 17 });
  await run(7);
  expect(on()).toEqual(['a']);
  expect(gateway.states.c.reason).toMatch(/frost reserve for its first 8 minutes\.$/);
  const state = gateway.stateOf('c');
  const finder = new CauseFinder(
    { co2LimitPpm: 1000, widestOpening: 1 },
    { limitPpm: 1000, periodMs: 60_000 },
  );
  const stuffy = { ...state, reason: { heating: state.reason.heating[0] }, co2: 1500, window: 0.2 };
  expect(finder.causeAt(stuffy), 'a report does not blame the controller').toBe('capacity');
  await run(2);
  expect(on()).toEqual(['a', 'b']);
  expect(gateway.states.c.reason).toBe('The heating waits its turn under the heat budget.');
});
