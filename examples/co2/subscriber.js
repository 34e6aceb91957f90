// Prints every transition of one item, and each handler's result, until the item ends.
import { on } from 'node:events';
import { connectAsync } from 'mqtt';

const client = await connectAsync(process.argv[2]);
const messages = on(client, 'message');
await client.subscribeAsync(['casement/lecture/status', 'casement/lecture/lifecycle/events/Co2/+/my_name'], {
  qos: 1,
});

for await (const [topic, payload] of messages) {
  if (topic.endsWith('/status')) {
    process.send?.('the service is listening, and so is this');
    continue;
  }
  const event = JSON.parse(payload);
  if (event.error) throw new Error(`Handler ${event.handler}: ${event.error}`);
  console.log(
    event.kind === 'firing' ? event.transition : JSON.stringify(event.result).replaceAll(',', ', '),
  );
  if (event.hasEnded) {
    console.log(`Tokens left: ${JSON.stringify(event.marking)}`);
    break;
  }
}
await client.endAsync();
