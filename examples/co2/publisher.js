// Fires the lecture's transitions over MQTT, each once the last is on disk.
import { once } from 'node:events';
import { connectAsync } from 'mqtt';

const topics = 'casement/lecture/lifecycle/clients/publisher';
const client = await connectAsync(process.argv[2]);
await client.subscribeAsync(`${topics}/result`, { qos: 1 });

for (const transition of ['location', 'curation', 't3', 'compute', 'heat_plus', 'store']) {
  const answered = once(client, 'message');
  client.publish(`${topics}/publish`, JSON.stringify({ system: 'Co2', item: 'my_name', transition }), {
    qos: 1,
  });
  const [, payload] = await answered;
  const { ok, error } = JSON.parse(payload);
  if (!ok) throw new Error(error);
}
await client.endAsync();
