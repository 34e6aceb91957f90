import { expect, test } from 'vitest';
import { startMqttRig } from '../remote/mqtt-rig.ts';

test('a listener that throws costs one message, and not the service', async () => {
  const { broker, say } = await startMqttRig();
  const heard = [];
  broker.listen('desk', 'readings', (payload) => heard.push(JSON.parse(payload)));
  await say('desk', '{');
  await say('desk', '800');
  expect(heard).toEqual([800]);
});
