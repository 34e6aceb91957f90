import type { ChildProcess } from 'node:child_process';
import { setTimeout as pause } from 'node:timers/promises';
import library, {
  ApplicationTag,
  ASN1_ARRAY_ALL,
  type BACNetObjectID,
  ObjectType,
  PropertyIdentifier as Property,
} from '@bacnet-js/client';
import { numberPoints } from '../../src/bacnet/numbering.ts';
import { pointsOf } from '../../src/bacnet/points.ts';
import { parseSite } from '../../src/config/read-site.ts';
import { cpuMicroseconds, privateMegabytes, type Rig } from './rig.ts';
import { simulatedSite } from './sites.ts';
import { amount, plainRow, type Row } from './table.ts';

const Client = library.default;
const LOOPBACK = '127.0.0.1';
const [GATEWAY_PORT, CLIENT_PORT] = [18_808, 18_809];
const GATEWAY = { address: `${LOOPBACK}:${GATEWAY_PORT}` };
const DEVICE = { type: ObjectType.DEVICE, instance: 1 };
const SETTLE_MS = 5000;
const IDLE_MS = 10_000;
const OBJECTS_PER_REQUEST = 20;

/** What a BMS costs the service. A row's two figures are for 12 rooms and for 120. */
export async function bacnetRows(rig: Rig): Promise<Row[]> {
  const [usual, large] = [await measure(rig, 12), await measure(rig, 120)];
  return [...usual].map(([name, figure]) =>
    plainRow(`${name}: 12 rooms, 120`, `${figure}, ${large.get(name)}`),
  );
}

async function measure(rig: Rig, roomCount: number): Promise<Map<string, string>> {
  const figures = new Map<string, string>();
  const start = async (bacnet?: object): Promise<[ChildProcess, string]> => {
    const site = JSON.stringify({
      ...JSON.parse(simulatedSite(roomCount)),
      mqtt: { url: rig.url },
      web: false,
      bacnet,
    });
    const service = rig.run(rig.writeFile('bacnet.json', site), `bacnet-${roomCount}`);
    await pause(SETTLE_MS);
    figures.set(
      `Private memory ${bacnet ? 'with' : 'without'} BACnet`,
      amount(privateMegabytes(service), 'MB'),
    );
    return [service, site];
  };
  await start();
  await rig.stopPrograms();
  const [service, site] = await start({
    deviceInstance: DEVICE.instance,
    port: GATEWAY_PORT,
    writable: true,
  });
  const { points } = numberPoints(pointsOf(parseSite(site, 'site')), undefined);
  figures.set('Objects', `${points.length}`);
  const client = new Client({ interface: LOOPBACK, port: CLIENT_PORT, broadcastAddress: LOOPBACK });
  const time = async (name: string, work: () => Promise<unknown>): Promise<void> => {
    const before = cpuMicroseconds(service);
    await work();
    figures.set(`CPU ${name}`, amount((cpuMicroseconds(service) - before) / 1000, 'ms'));
  };

  await time('in ten idle seconds', () => pause(IDLE_MS));
  await time('to discover each object and read all its properties', async () => {
    for (let arrayIndex = 2; arrayIndex <= points.length + 1; arrayIndex += 1) {
      const { values } = await client.readProperty(GATEWAY, DEVICE, Property.OBJECT_LIST, { arrayIndex });
      await client.readPropertyMultiple(GATEWAY, [
        specification(values[0]?.value as BACNetObjectID, Property.ALL),
      ]);
    }
  });
  await time('to poll every value ten times', async () => {
    const asked = points.map((point) => specification(point, Property.PRESENT_VALUE));
    for (let round = 0; round < 10; round += 1)
      for (let from = 0; from < asked.length; from += OBJECTS_PER_REQUEST)
        await client.readPropertyMultiple(GATEWAY, asked.slice(from, from + OBJECTS_PER_REQUEST));
  });
  await time('to subscribe to every object', async () => {
    for (const point of points) await client.subscribeCov(GATEWAY, point, 1, false, false, 600);
  });
  await pause(SETTLE_MS);
  await time('in ten seconds with those subscriptions', () => pause(IDLE_MS));
  await time('to command every window', async () => {
    const half = [{ type: ApplicationTag.REAL, value: 50 }] as const;
    for (const point of points.filter(({ command }) => command?.kind === 'window'))
      await client.writeProperty(GATEWAY, point, Property.PRESENT_VALUE, [...half], { priority: 8 });
  });
  client.close();
  await rig.stopPrograms();
  return figures;
}

function specification(
  objectId: BACNetObjectID,
  id: Property,
): { objectId: BACNetObjectID; properties: { id: Property; index: number }[] } {
  return { objectId, properties: [{ id, index: ASN1_ARRAY_ALL }] };
}
