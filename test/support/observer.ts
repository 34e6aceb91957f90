import { connectAsync, type IClientOptions, type MqttClient } from 'mqtt';
import { expect, onTestFinished } from 'vitest';
import type { HistoryPayload, ResultPayload, StatePayload } from '../../src/hub/payloads.ts';
import { eventually } from './processes.ts';

export const ROOT = 'casement/test';

/** An MQTT client that keeps all that the gateway publishes, and speaks to it as a user would. */
export class Observer {
  private readonly heard = new Map<string, string[]>();

  static async connect(url: string, options: IClientOptions = {}): Promise<Observer> {
    const client = await connectAsync(url, {
      reconnectPeriod: 100,
      reconnectOnConnackError: true,
      ...options,
    });
    onTestFinished(() => void client.end(true));
    const observer = new Observer(client);
    await client.subscribeAsync(`${ROOT}/#`, { qos: 1 });
    return observer;
  }

  private constructor(readonly client: MqttClient) {
    // Tests stop brokers on purpose.
    client.on('error', () => {});
    client.on('message', (topic, payload) => {
      if (!this.heard.has(topic)) this.heard.set(topic, []);
      this.heard.get(topic)?.push(payload.toString());
    });
  }

  states(room = 'lab'): StatePayload[] {
    return this.parsed(room, 'state');
  }

  results(room = 'lab'): ResultPayload[] {
    return this.parsed(room, 'result');
  }

  /** In order of first arrival, with duplicates dropped by id as a consumer would. */
  history(room = 'lab'): HistoryPayload[] {
    const records = this.parsed<HistoryPayload>(room, 'history');
    return records.filter(({ id }, index) => records.findIndex((other) => other.id === id) === index);
  }

  async publish(topic: string, payload: object | string, retain = false): Promise<void> {
    const isRaw = typeof payload === 'string' || Buffer.isBuffer(payload);
    await this.client.publishAsync(topic, isRaw ? payload : JSON.stringify(payload), { qos: 1, retain });
  }

  /** Sends a command, and returns the next answer. */
  async command(payload: object | string, room = 'lab'): Promise<ResultPayload> {
    const answered = this.results(room).length;
    await this.publish(`${ROOT}/rooms/${room}/set`, payload);
    await eventually(() => expect(this.results(room).length).toBeGreaterThan(answered));
    return this.results(room)[answered] as ResultPayload;
  }

  statusBecomes(status: 'online' | 'offline'): Promise<void> {
    return eventually(() => expect(this.heard.get(`${ROOT}/status`)?.at(-1)).toBe(status));
  }

  stateBecomes(expected: object, room = 'lab'): Promise<StatePayload> {
    return eventually(() => {
      const state = this.states(room).at(-1);
      expect(state).toMatchObject(expected);
      return state as StatePayload;
    });
  }

  /** Waits for a decision made after this call, which a retained state from before cannot stand in for. */
  nextState(room = 'lab'): Promise<StatePayload> {
    return this.laterThanNow(() => this.states(room));
  }

  /** Waits until history has caught up with the moment of this call. */
  nextRecord(room = 'lab'): Promise<HistoryPayload> {
    return this.laterThanNow(() => this.history(room));
  }

  private laterThanNow<Payload extends StatePayload>(payloads: () => Payload[]): Promise<Payload> {
    const nowMs = Date.now();
    return eventually(() => {
      const payload = payloads().find(({ time }) => Date.parse(time) > nowMs);
      if (!payload) throw new Error('Nothing newer was published');
      return payload;
    });
  }

  private parsed<Payload>(room: string, kind: string): Payload[] {
    return this.at(`rooms/${room}/${kind}`);
  }

  /** Every JSON payload heard on a topic under the gateway's. */
  at<Payload>(topic: string): Payload[] {
    return (this.heard.get(`${ROOT}/${topic}`) ?? []).map((payload) => JSON.parse(payload));
  }
}

export function withAlarm(code: string, message: RegExp = /./): object {
  return { alarms: expect.arrayContaining([{ code, message: expect.stringMatching(message) }]) };
}

/** Every stored record arrived in order from the first, and no run skipped a cycle on its way to the disk. */
export function expectNoGap(history: HistoryPayload[]): void {
  expect(history.length).toBeGreaterThan(0);
  expect(history.map(({ sequence }) => sequence)).toEqual(history.map((_, index) => index + 1));
  const cyclesByRun = new Map<string, number>();
  for (const { id } of history) {
    const [run = '', cycle] = id.split('-');
    expect(Number(cycle), id).toBe((cyclesByRun.get(run) ?? 0) + 1);
    cyclesByRun.set(run, Number(cycle));
  }
}
