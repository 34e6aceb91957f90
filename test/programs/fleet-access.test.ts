import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeCertificate } from '../support/certificates.ts';
import { CASEMENT, Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { eventually, LOOPBACK, outputOf, PROJECT_FOLDER } from '../support/processes.ts';

const ACCESS_LIST = join(PROJECT_FOLDER, 'examples/fleet/mosquitto.acl');
const GATEWAYS = ['east', 'north', 'south', 'west'];

/** Mosquitto as the manual sets it up: TLS, a certificate for each party, and the access list. */
async function secureBroker() {
  const broker = await Mosquitto.create();
  const { folder } = broker;
  await makeCertificate(folder, 'ca');
  for (const name of ['broker', 'operator', ...GATEWAYS]) await makeCertificate(folder, name, 'ca');
  const filesOf = (name) => ({
    caFile: join(folder, 'ca.crt'),
    certFile: join(folder, `${name}.crt`),
    keyFile: join(folder, `${name}.key`),
  });
  await broker.start([
    ...Object.entries(filesOf('broker')).map(([key, file]) => `${key.toLowerCase()} ${file}`),
    'require_certificate true',
    'use_identity_as_username true',
    `acl_file ${ACCESS_LIST}`,
  ]);
  const url = `mqtts://${LOOPBACK}:${broker.port}`;
  const connectAs = async (name) => {
    const [ca, cert, key] = Object.values(filesOf(name)).map((file) => readFileSync(file));
    return (await broker.observe({ ca, cert, key, clientId: name, clean: true, protocolVersion: 5 }, url))
      .client;
  };
  return { folder, url, filesOf, connectAs };
}

test('the manual shows the access list that is tested', () => {
  expect(readFileSync(join(PROJECT_FOLDER, 'docs/reference/fleet.md'), 'utf8')).toContain(
    readFileSync(ACCESS_LIST, 'utf8'),
  );
});

test('tools run over TLS and the access list, and go round a frozen root', async () => {
  const { folder, url, filesOf } = await secureBroker();
  const keyFile = join(folder, 'fleet.key');
  const { publicKey } = JSON.parse(await outputOf([...CASEMENT, 'fleet', 'keygen', keyFile, '--json']));
  const services = GATEWAYS.map((gateway) =>
    new Installation({ gateway, mqtt: { url, ...filesOf(gateway) }, fleet: { keys: [publicKey] } }).start(),
  );
  const { caFile, certFile, keyFile: ownKey } = filesOf('operator');
  const login = ['--broker', url, '--ca-file', caFile, '--cert-file', certFile, '--key-file', ownKey];
  const fleet = async (...args) =>
    JSON.parse(await outputOf([...CASEMENT, 'fleet', ...args, ...login, '--fan-out', '2', '--json']));

  await eventually(async () =>
    expect((await fleet('status')).total).toMatchObject({ gateways: 4, rooms: 4 }),
  );
  const sort = ['run', join(PROJECT_FOLDER, 'examples/fleet/sort.js'), '--sign-with', keyFile];
  expect(await fleet(...sort, '4', '2', '5', '1', '3')).toMatchObject({
    result: [1, 2, 3, 4, 5],
    answered: GATEWAYS,
  });

  services[0].child.kill('SIGSTOP');
  const { rooms, missing } = await fleet('status', '--deadline', '8');
  expect(rooms.map(({ gateway }) => gateway)).toEqual(GATEWAYS.slice(1));
  expect(missing).toEqual([{ gateway: 'east', reason: expect.stringMatching(/did not answer/) }]);
});

test('the access list holds a gateway to its own topics and its own letters', async () => {
  const { connectAs } = await secureBroker();
  const [east, west] = [await connectAs('east'), await connectAs('west')];
  const heard = [];
  east.on('message', (topic) => heard.push(topic));
  await east.subscribeAsync('casement/#');
  for (const topic of ['west/status', 'west/rooms/lab/set', 'west/fleet/north', 'operator/fleet/west']) {
    await expect(east.publishAsync(`casement/${topic}`, 'x', { qos: 1 })).rejects.toThrow(/Not authorized/);
  }
  for (const topic of ['rooms/lab/state', 'fleet/north', 'fleet/east'])
    await west.publishAsync(`casement/west/${topic}`, 'x', { qos: 1 });
  await eventually(() => expect(heard).toEqual(['casement/west/fleet/east']));
});
