// A process that holds several gateways, each with its own rooms, store and connection to the broker.

import { silentLog as log } from '../../src/common/log.ts';
import { parseSite } from '../../src/config/read-site.ts';
import { joinFleet } from '../../src/fleet/join.ts';
import { Gateway } from '../../src/gateway/gateway.ts';
import { Hub } from '../../src/hub/hub.ts';
import { resolveEndpoint } from '../../src/mqtt/endpoint.ts';
import { openLink } from '../../src/service/link.ts';
import { Building } from '../../src/simulation/building.ts';
import { generateWeather } from '../../src/simulation/weather.ts';
import { VolatileStorage } from '../../src/store/volatile-storage.ts';
import { realClock as clock } from '../../src/time/real-clock.ts';
import { simulatedSite } from '../speed/sites.ts';

const CYCLES_KEPT = 1000;

const [url = '', roomCount, ...names] = process.argv.slice(2);
const weather = generateWeather();

async function start(name: string): Promise<void> {
  const written = {
    ...JSON.parse(simulatedSite(Number(roomCount))),
    gateway: name,
    mqtt: { url },
    fleet: {},
  };
  const site = parseSite(JSON.stringify(written), 'site.json');
  const devices = new Building(site, weather, clock);
  const storage = new VolatileStorage(CYCLES_KEPT);
  const gateway = await Gateway.open({ site, clock, storage, devices, log, run: 'bench' });
  const link = await openLink(site, await resolveEndpoint({ ...site.mqtt, url }, '.', process.env), log);
  new Hub({ ...link, gateway, clock, log });
  joinFleet(gateway, { broker: link.broker, clock, log });
  gateway.start();
  const isReady = (): boolean =>
    link.broker.isConnected &&
    gateway.roomNames.every((room) => typeof gateway.stateOf(room)?.co2 === 'number');
  await new Promise<void>((resolve) => gateway.onState(() => isReady() && resolve()));
  await link.broker.deliver(link.topics.status('online'));
}

process.on('disconnect', () => process.exit());
await Promise.all(names.map(start));
process.send?.('ready');
