import { expect, test } from 'vitest';
import { Installation, mqttRoom } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { ROOT } from '../support/observer.ts';

const BURSTS = 4;
const MESSAGES_PER_BURST = 4000;
/** For a busy machine: on a quiet one it is a fraction of this. */
const MAX_ANSWER_MS = 3000;

test.for([
  ['readings', 'sensors/lab', (count) => ({ co2: 500 + 1000 * (count % 2) })],
  ['commands', `${ROOT}/rooms/lab/set`, (count) => ({ window: count % 2 })],
])('a flood of %s for one room holds up no other', async ([, topic, messageOf]) => {
  const broker = await Mosquitto.started();
  const observer = await broker.observe();
  const rooms = { lab: mqttRoom('lab'), hall: mqttRoom('hall') };
  new Installation({ mqtt: { url: broker.url }, rooms }).start();
  await observer.nextRecord('hall');

  for (let id = 1; id <= BURSTS; id += 1) {
    for (let count = 0; count < MESSAGES_PER_BURST; count += 1)
      observer.client.publish(topic, JSON.stringify(messageOf(count)));
    const sentMs = Date.now();
    expect(await observer.command({ id, window: id / BURSTS }, 'hall')).toEqual({ id, ok: true });
    expect(Date.now() - sentMs).toBeLessThan(MAX_ANSWER_MS);
  }
  await observer.stateBecomes({ mode: 'override', window: 1 }, 'hall');
});
