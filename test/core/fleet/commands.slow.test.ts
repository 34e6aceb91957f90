import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startAedes } from '../../support/aedes.ts';
import { CASEMENT, Installation, mqttRoom } from '../../support/installation.ts';
import { Observer } from '../../support/observer.ts';
import {
  eventually,
  freePort,
  LOOPBACK,
  outputOf,
  Program,
  temporaryFolder,
} from '../../support/processes.ts';

const fleet = (...args) => [...CASEMENT, 'fleet', ...args];
const jsonOf = async (...args) => JSON.parse(await outputOf(fleet(...args, '--json')));

test('status, report and run, over two services', async () => {
  const url = await startAedes();
  const keyFile = join(temporaryFolder(), 'fleet.key');
  const { publicKey } = await jsonOf('keygen', keyFile);
  const ppmByRoom = { east: { e1: 600, e2: 1800, e3: 900 }, west: { w1: 1500 } };
  const sites = Object.entries(ppmByRoom).map(([gateway, ppms]) => {
    const rooms = Object.fromEntries(Object.keys(ppms).map((room) => [room, mqttRoom(room)]));
    return new Installation({ gateway, mqtt: { url }, fleet: { keys: [publicKey] }, rooms });
  });
  await Promise.all(sites.map((site) => site.start().logged(/Connected to the broker/)));
  const { client } = await Observer.connect(url);
  const via = ['--config', sites[0].config];

  const status = await eventually(async () => {
    for (const [room, co2] of Object.values(ppmByRoom).flatMap(Object.entries))
      client.publish(`sensors/${room}`, JSON.stringify({ co2, temperature: 21 }));
    const answer = await jsonOf('status', ...via);
    // The mean of the gateways' means would be 1300.
    expect(answer.total).toMatchObject({ gateways: 2, rooms: 4, meanCo2: 1200, roomsInAlarm: 0 });
    return answer;
  });
  expect(status.rooms.map(({ room }) => room)).toEqual(['e2', 'w1', 'e3', 'e1']);
  const text = await outputOf(
    fleet('status', '--broker', url, '--worst', '1', '--gateways', 'east,west,north'),
  );
  expect(text).toMatch(
    /east\/e2 +1800 +21\.0.*\nand 3 more rooms\.\n4 rooms on 2 gateways[\s\S]*Missing: north/,
  );

  const from = new Date(Date.now() - 60_000).toISOString();
  const report = await eventually(async () => {
    const answer = await jsonOf('report', ...via, '--standard', 'uba', '--from', from);
    expect(answer.total).toMatchObject({ gateways: 2, rooms: 4, fail: 2, co2: { min: 600, max: 1800 } });
    return answer;
  });
  expect(report.rooms.map(({ verdict }) => verdict)).toEqual(['fail', 'fail', 'unproven', 'unproven']);
  const sum = (of) => report.rooms.reduce((total, room) => total + of(room), 0);
  expect(report.total.co2.mean).toBeCloseTo(
    sum((room) => room.readings * (room.co2?.mean ?? 0)) / sum((room) => room.readings),
    0,
  );
  expect(await outputOf(fleet('report', ...via))).toMatch(/east\/e2 +unproven[\s\S]*4 rooms on 2 gateways/);

  const sort = ['run', 'examples/fleet/sort.js', ...via, '--sign-with', keyFile];
  expect((await jsonOf(...sort, '5', '30', '8', '1')).result).toEqual([1, 5, 8, 30]);
  expect(await new Program(fleet(...sort, 'five')).exited).toBe(2);
}, 60_000);

test('keygen keeps the key private, and never overwrites one', async () => {
  const keyFile = join(temporaryFolder(), 'fleet.key');
  expect(await outputOf(fleet('keygen', keyFile))).toMatch(/"fleet": { "keys": \["ed25519:/);
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  expect(await new Program(fleet('keygen', keyFile)).exited).toBe(2);
});

test('says so when there is no broker, or nobody on it', async () => {
  const causes = {
    [`mqtt://${LOOPBACK}:${await freePort()}`]: /No link to the broker/,
    [await startAedes()]: /No gateway answered/,
  };
  for (const [url, cause] of Object.entries(causes)) {
    const command = new Program(fleet('status', '--broker', url));
    expect([await command.exited, command.stderr]).toEqual([1, expect.stringMatching(cause)]);
  }
});
