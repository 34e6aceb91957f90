import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApplicationTag, PropertyIdentifier as Property } from '@bacnet-js/client';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { connectBms, DEVICE, frameOf, freeUdpPort } from '../support/bms.ts';
import { Installation, mqttRoom } from '../support/installation.ts';
import { eventually, outputOf } from '../support/processes.ts';

const simulated = { driver: 'simulated' };
const LAB = {
  ...mqttRoom('lab'),
  label: '=Owls, "B"',
  heating: simulated,
  fan: { ...simulated, airflowM3PerHour: 200 },
};

/** Has tshark decode the frames that the gateway sent, and gives a text for each. It reads a file, so needs no privilege. */
async function decode(frames, folder) {
  const [dump, capture] = [join(folder, 'frames.txt'), join(folder, 'frames.pcap')];
  const sent = frames.filter(({ isFromGateway }) => isFromGateway);
  writeFileSync(
    dump,
    sent.map(({ frame }) => `0000 ${frame.toString('hex').replace(/../g, '$& ')}\n`).join(''),
  );
  await outputOf(['text2pcap', '-q', '-u', '47808,47808', dump, capture]);
  const texts = (
    await outputOf(['tshark', '-n', '-r', capture, '-O', 'bvlc,bacnet,bacapp,_ws.malformed'])
  ).split(/^Frame \d+/m);
  expect(texts.slice(1)).toHaveLength(sent.length);
  return texts;
}

test('tshark reads every kind of answer as it is meant, and a command outlasts a kill', async () => {
  const port = await freeUdpPort();
  const site = new Installation({
    bacnet: { deviceInstance: 1201, port, writable: true },
    rooms: { lab: LAB },
  });
  const { service, observer } = await site.startObserved();
  await service.logged(/BACnet device 1201 is at 127.0.0.1/);
  await observer.publish('sensors/lab', { co2: 812, temperature: 21.5 });
  await observer.stateBecomes({ co2: 812 });

  const bms = await connectBms(port);
  await bms.exchange(frameOf('1008'));
  await bms.exchange(frameOf('1007 2c020004b1'));
  const objects = await bms.discover();
  await bms.subscribe('lab.co2');
  await bms.subscribe('lab.window-command', { isConfirmed: true });
  await bms.write('lab.window-command', 35, 8);
  await bms.write('lab.boost-command', 1, 8, ApplicationTag.ENUMERATED);
  await expect(bms.write('lab.window-command', 135, 8)).rejects.toThrow();
  await observer.stateBecomes({ window: 0.35, mode: 'override' });
  await eventually(() => expect(bms.notifications.map(({ value }) => value)).toContain(35));
  // The client cannot decode a list of subscriptions, so the device is read without it.
  await bms.exchange(frameOf('0005010e 0c020004b1 1e09081f'));
  for (const objectId of [...objects.values()].slice(1))
    await bms.client.readPropertyMultiple(bms.device, [{ objectId, properties: [{ id: Property.ALL }] }]);
  await bms.exchange(frameOf('0000010c 0c020004b1 194c'));
  await bms.exchange(frameOf('00050114 0900'));

  const texts = await decode(bms.frames, site.folder);
  expect(texts.filter((text) => /malformed|expert info|wrong (length|tag)/i.test(text))).toEqual([]);
  const has = (...parts) =>
    expect(
      texts.some((text) => parts.every((part) => part.test(text))),
      `${parts}`,
    ).toBe(true);
  has(/i-Am/, /device, 1201/, /no-segmentation/, /Accepted: \(Unsigned\) 1476/);
  has(/i-Have/, /Object Name: test/);
  has(/Object Name: lab\.co2\n/, /\(real\): 812/, /Parts Per Million/i, /fault = FALSE/);
  has(/Object Name: lab\.temperature/, /\(real\): 21.5/, /Degrees Celsius/i);
  has(/Object Name: lab\.humidity/, /fault = TRUE/, /unreliable-other/);
  has(
    /Object Name: lab\.window-command/,
    /priority-array\[8\]: 35/,
    /priority-array\[16\]: NULL/,
    /Percent/i,
  );
  has(/Object Name: lab\.mode/, /\(uint\): 3/, /'override'/);
  has(/readPropertyMultiple = TRUE/, /subscribeCOV = TRUE/, /writePropertyMultiple = FALSE/, /who-Is = TRUE/);
  has(/active-cov-subscriptions/, /IPV4: 127.0.0.1/, new RegExp(`Port: ${bms.port}`));
  has(/unconfirmedCOVNotification/, /\(real\): 812/);
  has(/ confirmedCOVNotification/, /Control: 0x04, Expecting Reply/, /\(real\): 35/);
  has(/value-out-of-range/);
  has(/Abort Reason: segmentation-not-supported/);
  has(/Reject Reason: unrecognized-service/);

  await service.end('SIGKILL');
  const again = await site.startObserved();
  await again.service.logged(/BACnet device 1201/);
  await again.observer.nextState();
  expect(new Set(again.observer.states().map(({ window }) => window))).toEqual(new Set([0.35]));
  expect((await bms.prioritiesOf('lab.window-command'))[7]).toBe(35);
});

test('the points list is what the device serves, before it has run, while it runs and after', async () => {
  const port = await freeUdpPort();
  const site = new Installation({
    bacnet: { deviceInstance: 1201, port, writable: true },
    rooms: { lab: LAB },
  });
  const list = () =>
    outputOf([...site.command, 'bacnet-points', '--config', site.config, '--data', site.data]);
  const before = await list();
  const service = site.start();
  await service.logged(/BACnet device 1201/);
  const served = [...(await (await connectBms(port)).discover())].slice(1);
  const rows = parse(before, { bom: true, columns: true });
  expect(rows.map(({ name, instance }) => [name, Number(instance)])).toEqual(
    served.map(([name, id]) => [name, id.instance]),
  );
  expect(rows.find(({ name }) => name === 'lab.window-command')).toMatchObject({
    device: `${DEVICE.instance}`,
    type: 'analog-value',
    description: expect.stringMatching(/^'=Owls, "B": /),
    unit: '%',
    access: 'commandable',
    min: '0',
    max: '100',
  });
  expect(await list()).toBe(before);
  await service.end('SIGTERM');
  expect(await list()).toBe(before);

  site.configure({});
  expect(await site.ask('bacnet-points', '--config', site.config).exited).toBe(2);
});

test('a reload starts the device, keeps its commands through a change, and ends them with `writable`', async () => {
  const bacnet = { deviceInstance: 1201, port: await freeUdpPort(), writable: true };
  const site = new Installation();
  const { service, observer } = await site.startObserved();
  const reload = async (options, logged) => {
    service.stderr = '';
    site.configure({ bacnet: options });
    expect(await site.ask('reload').exited).toBe(0);
    await service.logged(logged);
  };
  await reload(bacnet, /and takes commands/);
  const bms = await connectBms(bacnet.port);
  await bms.discover();
  await bms.write('lab.window-command', 35, 8);
  await observer.stateBecomes({ window: 0.35 });
  const since = observer.states().length - 1;
  await reload({ ...bacnet, clients: ['127.0.0.1'] }, /and takes commands/);
  await observer.nextState();
  expect(
    new Set(
      observer
        .states()
        .slice(since)
        .map(({ window }) => window),
    ),
  ).toEqual(new Set([0.35]));
  await reload({ ...bacnet, writable: false }, /read-only/);
  expect((await observer.nextState()).mode).not.toBe('override');
  await expect(bms.write('lab.window-command', 35, 8)).rejects.toThrow('Code:40');
});

test('a site without BACnet loads none of its code', async () => {
  const loadedBy = async (extra) => {
    const site = new Installation(extra);
    const coverage = join(site.folder, 'coverage');
    site.env.NODE_V8_COVERAGE = coverage;
    const { service } = await site.startObserved();
    await service.end('SIGTERM');
    const scripts = readdirSync(coverage).flatMap(
      (name) => JSON.parse(readFileSync(join(coverage, name), 'utf8')).result,
    );
    const files = scripts.filter(({ url }) => url.startsWith('file:')).map(({ url }) => new URL(url));
    return files.filter((file) => /BvlcResultPurpose|bacnet\/commands/.test(readFileSync(file, 'utf8')));
  };
  expect(await loadedBy({})).toEqual([]);
  expect(await loadedBy({ bacnet: { deviceInstance: 1, port: await freeUdpPort() } })).not.toEqual([]);
});

test('in a network of its own, it answers a broadcast on its subnet, and binds nothing else', async () => {
  const site = new Installation({ bacnet: { deviceInstance: 1201, host: '192.0.2.1' } });
  const network = [
    'link set lo up',
    'link add name near type veth peer name far',
    'address add 192.0.2.1/24 broadcast + dev near',
    'link set near up',
    'link set far up',
  ];
  site.wrapper = [
    'unshare',
    '-rn',
    'sh',
    '-c',
    `${network.map((step) => `ip ${step} && `).join('')}exec "$@"`,
    'sh',
  ];
  const service = site.start();
  await service.logged(/BACnet device 1201 is at 192.0.2.1:47808, read-only/);
  const { pid } = service.child;
  const bound = readFileSync(`/proc/${pid}/net/udp`, 'utf8').match(/(?<=: )\w{8}:\w{4}/g);
  expect(bound.sort()).toEqual(['010200C0:BAC0', 'FF0200C0:BAC0']);

  const whoIs = `
    const socket = require('node:dgram').createSocket('udp4').bind(0, '192.0.2.1', () => {
      socket.setBroadcast(true);
      socket.send(Buffer.from('810b000801001008', 'hex'), 47808, '192.0.2.255');
    });
    socket.on('message', (frame, { address }) => socket.close(() => console.log(address, frame.toString('hex'))));`;
  const inside = ['nsenter', '--target', `${pid}`, '--user', '--net', '--preserve-credentials'];
  expect(await outputOf([...inside, process.execPath, '-e', whoIs])).toMatch(
    /^192.0.2.1 810a\w{8}1000c4020004b1/,
  );
});
