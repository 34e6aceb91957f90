import { expect, onTestFinished } from 'vitest';
import { Hub } from '../../src/hub/hub.ts';
import { Topics } from '../../src/hub/topics.ts';
import { Broker } from '../../src/mqtt/broker.ts';
import { plainEndpoint } from '../../src/mqtt/endpoint.ts';
import { homeAssistant } from '../../src/service/extensions/home-assistant.ts';
import { startGateway } from '../core/room/rig.ts';
import { Observer } from './observer.ts';
import { eventually, LOOPBACK } from './processes.ts';

/** Stands where Home Assistant would, and keeps the devices that discovery's rules would leave it with. */
export class Assistant {
  readonly heard: { topic: string; payload: string }[] = [];
  /** By config topic. Each component has taken in the options that its device shares. */
  readonly devices = new Map<string, { name: string; components: Record<string, Record<string, string>> }>();

  static async connect(url: string): Promise<Assistant> {
    const assistant = new Assistant(await Observer.connect(url));
    await assistant.observer.client.subscribeAsync('+/device/+/config', { qos: 1 });
    return assistant;
  }

  private constructor(readonly observer: Observer) {
    observer.client.on('message', (topic, bytes) => {
      const payload = bytes.toString();
      this.heard.push({ topic, payload });
      if (topic.endsWith('/config')) this.discover(topic, payload);
    });
  }

  get configs(): string[] {
    return this.heard.filter(({ topic }) => topic.endsWith('/config')).map(({ payload }) => payload);
  }

  componentsOf(room: string) {
    return [...this.devices.values()].find(({ name }) => name === room)?.components ?? {};
  }

  shows(...rooms: string[]): Promise<void> {
    return eventually(() => expect([...this.devices.values()].map(({ name }) => name).sort()).toEqual(rooms));
  }

  has(room: string, keys: string[]): Promise<void> {
    return eventually(() => expect(Object.keys(this.componentsOf(room)).sort()).toEqual(keys.toSorted()));
  }

  say(status: 'online' | 'offline'): Promise<void> {
    return this.observer.publish('homeassistant/status', status);
  }

  private discover(topic: string, payload: string): void {
    if (payload === '') return void this.devices.delete(topic);
    const { device, origin: _, components, ...shared } = JSON.parse(payload);
    // A component that is merely left out stays.
    const kept = { ...this.devices.get(topic)?.components };
    for (const [key, component] of Object.entries<object>(components)) {
      if (Object.keys(component).length === 1) delete kept[key];
      else kept[key] = { ...shared, ...component };
    }
    this.devices.set(topic, { name: device.name, components: kept });
  }
}

/** A gateway in virtual time, with its hub and the extension, on a real broker. */
export async function startDiscovered(
  url: string,
  { options = true as unknown, site = {}, isLinkAwaited = true, ...rest } = {},
) {
  const rig = await startGateway({ ...rest, site: { gateway: 'test', ...site } });
  const { gateway, clock } = rig;
  const warnings: string[] = [];
  const log = { info() {}, warn: (message: string) => void warnings.push(message) };
  const topics = new Topics('test');
  const endpoint = plainEndpoint(LOOPBACK, Number(new URL(url).port));
  const broker = new Broker({
    endpoint,
    clientId: 'casement-test',
    will: topics.status('offline'),
    clock,
    log,
  });
  const parts = { gateway, broker, topics, clock, log };
  new Hub(parts);
  const close = (await homeAssistant.load({ ...gateway.site, homeAssistant: options }, '.'))(parts);
  const crash = () => {
    close();
    broker.disconnect();
    gateway.halt();
  };
  onTestFinished(crash);
  if (isLinkAwaited) await eventually(() => expect(broker.isConnected).toBe(true));
  return {
    ...rig,
    broker,
    warnings,
    crash,
    reload: (changes) =>
      rig.reload({ ...changes, site: { gateway: 'test', ...changes.site } }).then(() => clock.advance(0)),
    /** Returns once the gateway and the broker have taken in all that the other had sent. */
    async settle() {
      for (let trip = 0; trip < 6; trip += 1)
        await broker.deliver({ topic: 'casement/test/ping', payload: '', retain: false });
    },
  };
}
