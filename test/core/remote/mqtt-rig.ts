import { connectAsync } from 'mqtt';
import { onTestFinished } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { Broker } from '../../../src/mqtt/broker.ts';
import { plainEndpoint } from '../../../src/mqtt/endpoint.ts';
import { zigbeeDirectoryOf } from '../../../src/mqtt/zigbee-directory.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { startAedes } from '../../support/aedes.ts';
import { eventually, LOOPBACK } from '../../support/processes.ts';

export const NOW_MS = Date.parse('2027-01-11T12:00Z');

/** The gateway's link, in virtual time, and a client that plays every device, on a real broker. */
export async function startMqttRig() {
  const url = await startAedes();
  const clock = new VirtualClock(NOW_MS);
  const endpoint = plainEndpoint(LOOPBACK, Number(new URL(url).port));
  const will = { topic: 'rig/status', payload: 'offline', retain: false };
  const broker = new Broker({ endpoint, clientId: 'gateway', will, clock, log: silentLog });
  const device = await connectAsync(url, { reconnectPeriod: 0 });
  device.stream.setNoDelay();
  onTestFinished(() => {
    broker.disconnect();
    device.end(true);
  });

  let heard = [];
  let arrived = () => {};
  const published = new Set();
  device.on('message', (topic, payload) => {
    if (topic === 'rig/out') device.publish('rig/back', '', { qos: 1 });
    else if (!topic.startsWith('rig/') && !published.has(topic)) heard.push(`${topic} ${payload}`);
  });
  await device.subscribeAsync('#');
  broker.listen('rig/back', 'readings', () => arrived());

  /** Waits until all that either side has sent has arrived, and so has what that led to. */
  async function settle() {
    await zigbeeDirectoryOf(broker, clock).catchUp();
    for (let trips = 0; trips < 3 && broker.isConnected; trips += 1) {
      const back = new Promise((resolve) => {
        arrived = resolve;
      });
      await broker.deliver({ topic: 'rig/out', payload: '', retain: false });
      await back;
    }
    await clock.advance(0);
  }

  async function connect() {
    broker.connect();
    await eventually(() => {
      if (!broker.isConnected) throw new Error('not connected');
    });
    await settle();
  }
  await connect();

  return {
    url,
    clock,
    broker,
    connect,
    settle,
    async say(topic, message, retain = false) {
      await settle();
      published.add(topic);
      const payload = typeof message === 'string' ? message : JSON.stringify(message);
      await device.publishAsync(topic, payload, { qos: 1, retain });
      await settle();
    },
    /** What the gateway has published since the last call. */
    async sent() {
      await settle();
      const taken = heard;
      heard = [];
      return taken;
    },
    /** In steps, so that the broker confirms each delivery about when it would. */
    async pass(seconds, steps = 1) {
      for (let step = 0; step < steps; step += 1) {
        await settle();
        await clock.advance((seconds * 1000) / steps);
      }
      await settle();
    },
  };
}
