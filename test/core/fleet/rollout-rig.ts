import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { parseSite, readSite } from '../../../src/config/read-site.ts';
import { Trials } from '../../../src/fleet/rollout/trials.ts';
import { Building } from '../../../src/simulation/building.ts';
import { openVirtualGateway } from '../../../src/simulation/virtual-gateway.ts';
import { generateWeather } from '../../../src/simulation/weather.ts';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { temporaryFolder } from '../../support/processes.ts';

export const SITE = `{
  "fleet": {},
  "templates": { "usual": { "sensors": { "wall": { "driver": "simulated" } }, "window": { "driver": "simulated" } } },
  "rooms": {
    "lab": { "template": "usual" }, // the wet one
    "hall": { "template": "usual", "serviceLock": true }
  }
}`;
export const STRICTER = { rooms: { '*': { comfort: { co2Ppm: 900 } } } };
export const BLINDING = { rooms: { lab: { sensors: { wall: { ignore: ['co2'] } } } } };
const weather = generateWeather();

/** A real gateway in virtual time, whose site file is a link. */
export async function startGateway(text = SITE) {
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
