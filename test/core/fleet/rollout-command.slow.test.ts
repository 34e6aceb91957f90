import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startAedes } from '../../support/aedes.ts';
import { CASEMENT, Installation } from '../../support/installation.ts';
import { eventually, outputOf, Program, temporaryFolder } from '../../support/processes.ts';

const SIMULATED = { driver: 'simulated' };
const WARMER = { rooms: { '*': { comfort: { heatToC: 22 } } } };

async function twoServices() {
  const url = await startAedes();
  const folder = temporaryFolder();
  const keyFile = join(folder, 'fleet.key');
  const { publicKey } = JSON.parse(await outputOf([...CASEMENT, 'fleet', 'keygen', keyFile, '--json']));
  const rooms = { lab: { sensors: { wall: SIMULATED }, heating: SIMULATED } };
  const sites = ['east', 'west'].map(
    (gateway) => new Installation({ gateway, mqtt: { url }, fleet: { keys: [publicKey] }, rooms }),
  );
  const services = sites.map((site) => site.start());
  await Promise.all(services.map((service) => service.logged(/Connected to the broker/)));
  const rollout = (patch, ...options) => {
    const file = join(folder, 'patch.json');
    writeFileSync(file, JSON.stringify(patch));
    const login = ['--broker', url, '--sign-with', keyFile];
    return new Program([...CASEMENT, 'fleet', 'rollout', file, ...login, '--canaries', '1', ...options]);
  };
  const texts = () => sites.map(({ config }) => readFileSync(config, 'utf8'));
  return { sites, services, rollout, texts };
}

async function heatToC(site) {
  const status = site.ask('status', '--json');
  await status.exited;
  return JSON.parse(status.stdout).rooms.lab.heatToC;
}

test('a sound change is kept, and one that needs a restart is refused', async () => {
  const { sites, rollout, texts } = await twoServices();
  const refused = rollout({ altitudeM: 900 });
  expect([await refused.exited, refused.stdout]).toEqual([
    1,
    expect.stringMatching(/east: .*needs a restart/),
  ]);

  const kept = rollout(WARMER, '--trial', '0.02');
  expect([await kept.exited, kept.stdout]).toEqual([0, 'The change is kept on 2 gateways.\n']);
  expect(texts()).toEqual(Array(2).fill(expect.stringContaining('"heatToC": 22')));
  expect(await Promise.all(sites.map(heatToC))).toEqual([22, 22]);
});

test('a gateway that is killed mid-trial comes back on its site file, and the rollout stops', async () => {
  const { sites, services, rollout, texts } = await twoServices();
  const before = texts();
  const command = rollout(WARMER, '--trial', '0.2');
  await services[0].logged(/on trial/);
  await services[0].end('SIGKILL');
  await sites[0].start().logged(/Running/);
  expect([await command.exited, command.stdout]).toEqual([
    1,
    expect.stringMatching(/The change is rolled back/),
  ]);
  expect([texts(), await heatToC(sites[0])]).toEqual([before, 20]);
  expect(services[1].stderr).not.toMatch(/on trial/);
});

test('a trial is rolled back when its coordinator is killed', async () => {
  const { sites, services, rollout } = await twoServices();
  const command = rollout(WARMER, '--trial', '0.1', '--deadline', '4', '--gateways', 'east');
  await services[0].logged(/on trial/);
  await command.end('SIGKILL');
  expect(await heatToC(sites[0])).toBe(22);
  await services[0].logged(/rolled back, as its coordinator fell silent/);
  await eventually(async () => expect(await heatToC(sites[0])).toBe(20));
});
