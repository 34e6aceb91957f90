import { expect, test, vi } from 'vitest';
import { TopicSubscriptions } from '../../../src/mqtt/subscriptions.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { startMqttRig } from './mqtt-rig.ts';

test.each([
  ['a/+/c', 'a/b/c', true],
  ['a/+/c', 'a//c', true],
  ['a/+/c', 'a/b/c/d', false],
  ['a/+', 'a', false],
  ['a/#', 'a', true],
  ['a/#', 'a/b/c', true],
  ['a/+/#', 'a', false],
  ['a/#', 'ab', false],
  ['#', '$SYS/load', false],
  ['$SYS/#', '$SYS/load', true],
])('filter %s and topic %s match: %s', (filter, topic, isMatch) => {
  const subscriptions = new TopicSubscriptions(new VirtualClock(0));
  const topics = [];
  subscriptions.add(filter, { kind: 'readings', listener: (_, heard) => topics.push(heard) });
  subscriptions.tell(topic, Buffer.alloc(0), false);
  expect(topics).toEqual(isMatch ? [topic] : []);
});

test('the copies of a message that matches two filters count once, and a later repeat counts again', async () => {
  const clock = new VirtualClock(0);
  const subscriptions = new TopicSubscriptions(clock);
  const heard = [];
  subscriptions.add('a/b', { kind: 'readings', listener: (text) => heard.push(text) });
  subscriptions.add('a/+', { kind: 'readings', listener() {} });
  for (const text of ['1', '1', '1', '1', '2']) subscriptions.tell('a/b', Buffer.from(text), false);
  await clock.advance(1000);
  subscriptions.tell('a/b', Buffer.from('2'), false);
  expect(heard).toEqual(['1', '1', '2', '2']);
});

test('a subscription ends with its last listener, and can be made again', async () => {
  const { broker, say } = await startMqttRig();
  const { MqttSession } = await import('../../../src/mqtt/session.ts');
  const unsubscribe = vi.spyOn(MqttSession.prototype, 'unsubscribe');
  const heard = [];
  const listen = (name) =>
    broker.listen('a/+', 'readings', (text, topic) => heard.push(`${name} ${topic} ${text}`));
  const [stopFirst, stopSecond] = [listen('first'), listen('second')];
  stopFirst();
  stopFirst();
  await say('a/b', '1');
  expect(unsubscribe).not.toHaveBeenCalled();
  stopSecond();
  await Promise.resolve();
  expect(unsubscribe.mock.calls).toEqual([['a/+']]);
  await say('a/b', '2');
  listen('third');
  await say('a/c', '3');
  expect(heard).toEqual(['second a/b 1', 'third a/c 3']);
});

test('only a status hears what the broker kept, however late it begins to listen', async () => {
  const { broker, say, settle } = await startMqttRig();
  await say('kept', 'old', true);
  const heard = new Set();
  for (const [index, kind] of ['readings', 'status', 'commands', 'status'].entries()) {
    broker.listen('kept', kind, (text) => heard.add(`${index} ${text}`));
    await settle();
  }
  expect([...heard]).toEqual(['1 old', '3 old']);
});

test('a link listener can stop', async () => {
  const { broker, connect } = await startMqttRig();
  const heard = [];
  const stop = broker.onLink((isUp) => heard.push(isUp));
  broker.disconnect();
  stop();
  await connect();
  expect(heard).toEqual([false]);
});
