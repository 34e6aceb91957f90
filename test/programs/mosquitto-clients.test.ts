import { expect, onTestFinished, test } from 'vitest';
import { silentLog } from '../../src/common/log.ts';
import { Broker } from '../../src/mqtt/broker.ts';
import { plainEndpoint } from '../../src/mqtt/endpoint.ts';
import { realClock } from '../../src/time/real-clock.ts';
import { Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { ROOT } from '../support/observer.ts';
import { eventually, LOOPBACK, outputOf, Program } from '../support/processes.ts';

test('mosquitto_pub of high CO2 opens the window, and mosquitto_sub shows state and history', async () => {
  const broker = await Mosquitto.started();
  const address = ['-h', LOOPBACK, '-p', String(broker.port), '-q', '1'];
  const subscriber = new Program(['mosquitto_sub', ...address, '-t', 'casement/#', '-v']);
  const heard = (kind: string): object[] =>
    [...subscriber.stdout.matchAll(new RegExp(`^${ROOT}/rooms/lab/${kind} (.*)\n`, 'gm'))].map(([, json]) =>
      JSON.parse(json ?? ''),
    );
  new Installation({ mqtt: { url: broker.url } }).start();
  await eventually(() => expect(subscriber.stdout).toContain(`${ROOT}/status online`));

  await outputOf(['mosquitto_pub', ...address, '-t', 'sensors/lab', '-m', '{"co2":1800,"temperature":21}']);
  const opened = { co2: 1800, window: 1, mode: 'auto' };
  await eventually(() => expect(heard('state').at(-1)).toMatchObject(opened));
  await eventually(() =>
    expect(heard('history')).toContainEqual(
      expect.objectContaining({
        ...opened,
        path: expect.arrayContaining(['curation', 'compute', 'store']),
        changes: [expect.objectContaining({ path: expect.arrayContaining(['window_open']) })],
      }),
    ),
  );

  const retained = await outputOf([
    'mosquitto_sub',
    ...address,
    '-t',
    `${ROOT}/rooms/lab/state`,
    '-C',
    '1',
    '-F',
    '%r',
  ]);
  expect(retained).toBe('1\n');
});

test('retained commands, stored or live, and oversized messages are ignored', async () => {
  const broker = await Mosquitto.started();
  const observer = await broker.observe();
  await observer.publish(`${ROOT}/rooms/lab/set`, { id: 'stored', window: 1 }, true);
  await observer.publish('sensors/lab', { co2: 1800 }, true);
  const service = new Installation({ mqtt: { url: broker.url } }).start();
  await observer.statusBecomes('online');

  await observer.publish(`${ROOT}/rooms/lab/set`, { id: 'live', window: 1 }, true);
  // More than the broker keeps in flight, in case a dropped message holds its place.
  for (let count = 0; count < 25; count += 1) {
    await observer.publish('sensors/lab', { co2: 1800, padding: 'x'.repeat(100_000) });
  }
  await observer.command({ id: 'plain', mode: 'auto' });
  expect(await observer.nextState()).toMatchObject({ co2: null, window: 0 });
  expect(observer.results()).toEqual([{ id: 'plain', ok: true }]);
  expect(service.stderr).not.toContain('No link');
});

test('a message that matches two subscriptions is heard once', async () => {
  const endpoint = plainEndpoint(LOOPBACK, (await Mosquitto.started()).port);
  const broker = new Broker({ endpoint, clientId: 'gateway', clock: realClock, log: silentLog });
  onTestFinished(() => broker.disconnect());
  const heard = [];
  broker.listen('node/sensor/co2/state', 'status', (text) => heard.push(text));
  broker.listen('node/+/+/state', 'status', () => {});
  broker.connect();
  await eventually(() => expect(broker.isConnected).toBe(true));
  for (const payload of ['500', '600'])
    await broker.deliver({ topic: 'node/sensor/co2/state', payload, retain: false });
  await eventually(() => expect(heard).toEqual(['500', '600']));
});
