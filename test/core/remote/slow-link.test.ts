import { connectAsync } from 'mqtt';
import { expect, onTestFinished, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { Broker } from '../../../src/mqtt/broker.ts';
import { plainEndpoint } from '../../../src/mqtt/endpoint.ts';
import { realClock as clock } from '../../../src/time/real-clock.ts';
import { startAedes } from '../../support/aedes.ts';
import { eventually, LOOPBACK } from '../../support/processes.ts';
import { SlowLink } from '../../support/slow-link.ts';
import { openOutput } from './open-output.ts';

const payload = 'x'.repeat(500);

async function start(bytesPerSecond) {
  const url = await startAedes();
  const link = await SlowLink.to(url);
  const endpoint = plainEndpoint(LOOPBACK, Number(new URL(link.url).port));
  const broker = new Broker({ endpoint, clientId: 'gateway', clock, log: silentLog });
  const listener = await connectAsync(url, { reconnectPeriod: 0 });
  const heard = [];
  listener.on('message', (topic, text) => heard.push(text.length < 100 ? `${topic} ${text}` : topic));
  await listener.subscribeAsync('#');
  broker.connect();
  await eventually(() => expect(broker.isConnected).toBe(true));
  link.bytesPerSecond = bytesPerSecond;
  const cover = openOutput({ driver: 'mqtt-cover', topic: 'w' }, { clock, broker });
  onTestFinished(() => {
    cover.dispose();
    broker.disconnect();
    listener.end(true);
  });
  return { broker, cover, heard };
}

test.each([
  ['history', (broker) => broker.deliver({ topic: 'history', payload, retain: false }).catch(() => {})],
  ['states', (broker, room) => broker.publish({ topic: `state/${room}`, payload, retain: true })],
])('a stop overtakes six seconds of %s', async (_, send) => {
  const { broker, cover, heard } = await start(20_000);
  for (let index = 0; index < 240; index += 1) send(broker, index);
  await eventually(() => expect(heard.length).toBeGreaterThan(15));
  const heardBefore = heard.length;
  cover.stop();
  await eventually(() => expect(heard).toContain('w STOP'));
  expect(heard.indexOf('w STOP') - heardBefore).toBeLessThan(15);
});

test('a move that is still waiting its turn is withdrawn by a stop', async () => {
  const { broker, cover, heard } = await start(20_000);
  for (let relay = 0; relay < 25; relay += 1)
    void broker.command({ topic: 'relay', payload: 'ON', retain: false }, new AbortController().signal);
  cover.set(1);
  cover.release();
  await eventually(() => expect(heard).toContain('w STOP'));
  expect(heard).toEqual([...Array(25).fill('relay ON'), 'w STOP']);
});

test('a state that waits gives way to a newer one, and to its own removal', async () => {
  const { broker, heard } = await start(Number.POSITIVE_INFINITY);
  const retain = (topic, text) => broker.publish({ topic, payload: text, retain: true });
  retain('large', payload.repeat(3));
  for (const topic of ['gone', 'kept']) retain(topic, 'old');
  retain('kept', 'new');
  await broker.deliver({ topic: 'gone', payload: '', retain: true });
  await eventually(() => expect(heard.toSorted()).toEqual(['gone ', 'kept new', 'large']));
});
