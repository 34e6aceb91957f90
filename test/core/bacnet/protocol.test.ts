import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { ErrorClass, ErrorCode, PropertyIdentifier as Property } from '@bacnet-js/client';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { connectBms, DEVICE, frameOf, freeUdpPort } from '../../support/bms.ts';
import { Disk } from '../disk.ts';
import { ROOM } from '../room/rig.ts';
import { FAULT, refusal, startDevice } from './rig.ts';

const I_AM = '1000c4020004b12205c4910322022b';
const READ_NAME = '0005010c 0c020004b1 194d';
const hexOf = ({ type, instance }) => ((type << 22) | instance).toString(16).padStart(8, '0');
const heard = (bms) => bms.frames.filter(({ isFromGateway }) => isFromGateway).length;
const air = (co2) => ({ wall: { co2, temperature: 21 } });

async function isAnswered(bms, frame) {
  const before = heard(bms);
  bms.send(frame);
  await bms.settle();
  return heard(bms) > before + 2;
}

test('Who-Is is answered within its range, and through a router', async () => {
  const { bms } = await startDevice();
  expect(await bms.exchange(frameOf('1008', '0120ffff00ff', '0b'))).toBe(`0100${I_AM}`);
  expect(await isAnswered(bms, frameOf('1008 0a04b1 1a04b1'))).toBe(true);
  expect(await isAnswered(bms, frameOf('1008 0a04b2 1a0fff'))).toBe(false);
  expect(await isAnswered(bms, frameOf('1008', '0120000900ff'))).toBe(false);
  expect(await bms.exchange(frameOf('1008', '0108 0005 01 2a'))).toBe(`01200005012aff${I_AM}`);
});

test('a Who-Is that a BBMD forwards is answered to its origin', async () => {
  const { bms, options } = await startDevice();
  const bbmd = await connectBms(options.port);
  const origin = `7f000001${bms.port.toString(16).padStart(4, '0')}`;
  bbmd.send(frameOf('1008', `${origin}0100`, '04'));
  await vi.waitFor(() => expect(bms.frames.at(-1).frame.toString('hex')).toContain(I_AM));
  expect(await bbmd.exchange(frameOf('', '003c', '05'))).toBe('0030');
});

test('Who-Has finds an object by its name, and the wildcard finds the device', async () => {
  const { bms } = await startDevice();
  const name = Buffer.from('b12.co2').toString('hex');
  expect(await bms.exchange(frameOf(`1007 3d0800${name}`))).toBe(
    `01001001c4020004b1c4${hexOf(bms.idOf('b12.co2'))}750800${name}`,
  );
  expect(await bms.values({ ...DEVICE, instance: 4_194_303 }, Property.OBJECT_IDENTIFIER)).toEqual([DEVICE]);
});

test('ReadPropertyMultiple gives each error in its place, and "all" is what each object lists', async () => {
  const { bms, send } = await startDevice({ room: { label: 'Écureuils 🐿' } });
  send(air(700));
  const ask = async (...specs) => {
    const request = specs.map(([objectId, ...ids]) => ({ objectId, properties: ids.map((id) => ({ id })) }));
    return (await bms.client.readPropertyMultiple(bms.device, request)).values.map(({ values }) => values);
  };
  const results = await ask(
    [bms.idOf('b12.co2'), Property.PRESENT_VALUE, Property.POLARITY, Property.DESCRIPTION],
    [{ type: 0, instance: 0 }, Property.PRESENT_VALUE],
  );
  expect(results.flat().map(({ value }) => value[0].value)).toEqual([
    700,
    { errorClass: ErrorClass.PROPERTY, errorCode: ErrorCode.UNKNOWN_PROPERTY },
    'Écureuils 🐿: CO2',
    { errorClass: ErrorClass.OBJECT, errorCode: ErrorCode.UNKNOWN_OBJECT },
  ]);
  const identity = [Property.OBJECT_IDENTIFIER, Property.OBJECT_NAME, Property.OBJECT_TYPE];
  for (const id of (await bms.discover()).values()) {
    const [all] = await ask([id, Property.ALL]);
    const listed = await bms.values(id, Property.PROPERTY_LIST);
    expect(all.map((each) => each.id).sort()).toEqual([...identity, ...listed].sort());
  }
});

test('an answer that would need segments is aborted, by our limit or by that of the client', async () => {
  const rooms = Object.fromEntries(
    Array.from({ length: 20 }, (_, index) => [`r${index}`, { sensors: ROOM.sensors }]),
  );
  const { bms } = await startDevice({ site: { rooms } });
  expect(await bms.exchange(frameOf('0205010c 0c020004b1 194c'))).toBe('0100710104');
  const readAll = `0e 0c${hexOf(bms.idOf('b12.co2'))} 1e09081f`;
  expect(await bms.exchange(frameOf(`000001${readAll}`))).toBe('0100710104');
  expect(await bms.exchange(frameOf(`000301${readAll}`))).toMatch(/^010030010e/);
  expect(await bms.exchange(frameOf('0c05010001 0c 0c020004b1'))).toBe('0100710104');
});

test.each([
  ['an unknown service', '00050114 0900', '600109'],
  ['a missing field', '0005010c 0c020004b1', '600105'],
  ['a field that is cut short', '0005010c 0c0200', '600104'],
  ['a field too many', `${READ_NAME} 3901`, '600107'],
  ['a list that never ends', '0005010e 0c020004b1 1e094d', '600105'],
  ['priority 17', '0005010f 0c020004b1 1955 3e003f 4911', '600106'],
  ['an index into what is no array', `${READ_NAME} 2901`, '50010c91029132'],
  ['an index past the end', '0005010c 0c020004b1 194c 2affff', '50010c9102912a'],
])('a request with %s is told so', async (_, apdu, answer) => {
  const { bms } = await startDevice();
  expect(await bms.exchange(frameOf(apdu))).toBe(`0100${answer}`);
});

test('damaged requests cause no failure, and change nothing on a read-only device', async () => {
  const { bms, lines, state, options } = await startDevice({ bacnet: { writable: false } });
  const sender = await connectBms(options.port);
  const command = hexOf(bms.idOf('b12.window-command'));
  const samples = [
    READ_NAME,
    '1007 3d0400613132',
    `0005010e 0c${command} 1e 0908 0957 1901 1f`,
    `0005010f 0c${command} 1955 3e 4442480000 3f 4908`,
    `00050105 0901 1c${command} 2901 393c`,
  ];
  // The link header is spared, since a damaged one could name another host to answer.
  const damage = fc.tuple(
    fc.constantFrom(...samples),
    fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 }),
    fc.nat(4),
  );
  for (const [count, [apdu, edits, cut]] of fc.sample(damage, { seed: 1, numRuns: 2000 }).entries()) {
    const frame = frameOf(apdu).subarray(0, -cut || undefined);
    frame.writeUInt16BE(frame.length, 2);
    for (const [place, byte] of edits) frame[4 + (place % (frame.length - 4))] = byte;
    sender.send(frame);
    if (count % 50 === 0) await bms.settle();
  }
  await bms.settle();
  expect(lines.filter((line) => /failed/.test(line))).toEqual([]);
  expect(state().mode).not.toBe('override');
});

test('a subscriber is told at once, and then of each change by the increment or of the flags, until its time is up', async () => {
  const { bms, confirm, clock } = await startDevice();
  const toldAfter = async (work) => {
    await work;
    await clock.advance(1100);
    await bms.settle();
    return bms.notifications.splice(0).map(({ value, flags }) => [value, flags]);
  };
  expect(await toldAfter(bms.subscribe('b12.co2', { seconds: 60 }))).toEqual([[0, FAULT]]);
  expect(await toldAfter(confirm(air(700)))).toEqual([[700, 0]]);
  expect(await toldAfter(confirm(air(715)))).toEqual([]);
  expect(await toldAfter(confirm(air(730)))).toEqual([[730, 0]]);
  await clock.advance(60_000);
  expect(await toldAfter(confirm(air(800)))).toEqual([]);

  expect(await toldAfter(bms.subscribe('b12.co2', { seconds: 0 }))).toEqual([[800, 0]]);
  await bms.subscribe('b12.co2', { cancels: true });
  expect(await toldAfter(confirm(air(900)))).toEqual([]);
});

test('a confirmed notification is repeated until it is answered, even after a long silence', async () => {
  const { bms, send, clock } = await startDevice();
  send(air(700));
  bms.acknowledges = false;
  await bms.subscribe('b12.co2', { isConfirmed: true });
  await clock.advance(30_000);
  await bms.settle();
  expect(bms.notifications).toHaveLength(4);
  bms.acknowledges = true;
  for (let second = 0; second < 60; second += 1) {
    await clock.advance(1000);
    await bms.settle();
  }
  expect(bms.notifications.slice(4)).toMatchObject([{ value: 700 }]);
});

test('a subscription outlasts a restart, and ends with its room', async () => {
  const site = { rooms: { hall: { sensors: { desk: { driver: 'mqtt', topic: 'hall' } } } } };
  const first = await startDevice({ disk: new Disk(), site });
  await first.bms.subscribe('hall.co2', { seconds: 0 });
  await first.run(2);
  const { bms, send, clock, reloadSite } = await first.crash();
  send({ hall: { co2: 640 } });
  await clock.advance(2000);
  await bms.settle();
  expect(bms.notifications.at(-1)).toMatchObject({ value: 640, flags: 0 });
  await reloadSite({ rooms: {} });
  await clock.advance(2000);
  expect(await bms.exchange(frameOf('0005010c 0c020004b1 1998'))).toMatch(/19983e3f$/);
});

test('subscriptions past the limit are refused, and a renewal is not', async () => {
  const { bms } = await startDevice();
  for (let process = 0; process < 10_000; process += 50)
    await Promise.all(
      Array.from({ length: 50 }, (_, index) => bms.subscribe('b12.co2', { process: process + index })),
    );
  await expect(bms.subscribe('b12.mode')).rejects.toThrow(
    refusal(ErrorClass.RESOURCES, ErrorCode.NO_SPACE_TO_ADD_LIST_ELEMENT),
  );
  await bms.subscribe('b12.co2');
}, 30_000);

test('only the listed clients are answered', async () => {
  const { bms, options } = await startDevice({ bacnet: { clients: ['127.0.0.1'] } });
  const stranger = await connectBms(options.port, '127.0.0.2');
  stranger.send(frameOf(READ_NAME));
  await bms.settle();
  expect(heard(stranger)).toBe(0);
});

test('a port that is taken is named, and tried again', async () => {
  const port = await freeUdpPort();
  const holder = createSocket({ type: 'udp4', reuseAddr: true });
  await once(holder.bind(port, '127.0.0.1'), 'listening');
  const { bms, lines, clock } = await startDevice({ port });
  expect(lines.join()).toContain(`BACnet cannot use 127.0.0.1:${port}: another program has the port`);
  await once(holder.close(), 'close');
  await clock.advance(5000);
  await vi.waitFor(() => expect(lines.join()).toContain('BACnet device 1201'));
  expect(await bms.values(DEVICE, Property.OBJECT_NAME)).toEqual(['east']);
});

test('by default the device is read-only on loopback, and a wrong setting is named', () => {
  const read = (bacnet) => parseSite(JSON.stringify({ bacnet, rooms: { b12: ROOM } }), 'site').bacnet;
  expect(read({ deviceInstance: 0 })).toEqual({
    deviceInstance: 0,
    host: '127.0.0.1',
    port: 47_808,
    writable: false,
  });
  expect(() => read({})).toThrow(/deviceInstance/);
  expect(() => read({ deviceInstance: 4_194_303 })).toThrow(/from 0 to 4194302/);
  expect(() => read({ deviceInstance: 1, host: '::1' })).toThrow(/IPv4/);
});
