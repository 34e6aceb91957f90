import { InputError } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { suggest } from '../common/options.ts';
import type { ChannelOptions } from '../config/alert-options.ts';
import { acceptAlertTests, type TestResult } from '../rpc/alarm-requests.ts';
import type { Requests } from '../rpc/requests.ts';
import { MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import { Channel, openTransport, testFailureText } from './channel.ts';
import { Composer, type Message } from './message.ts';
import { Outbox, type OutboxParts } from './outbox.ts';
import type { Transport } from './transport.ts';

const KEY_PREFIX = 'alerts/';
/** Tests must not use up what a server allows in a day. */
const MIN_TEST_INTERVAL_SECONDS = 10;
/** Rounds come a minute apart, give or take this. */
const ROUND_JITTER_MS = 5 * SECOND_MS;

interface AlertParts extends OutboxParts {
  requests: Requests;
  log: Log;
}

interface OpenChannel {
  name: string;
  options: ChannelOptions;
  transport: Transport;
}

/** Reads the channels' secrets, and returns what starts them. That returns what stops them. */
export async function loadAlerts(
  alerts: Record<string, ChannelOptions>,
  siteFolder: string,
): Promise<(parts: AlertParts) => () => void> {
  const opened: OpenChannel[] = [];
  for (const [name, options] of Object.entries(alerts))
    opened.push({ name, options, transport: await openTransport(name, options, siteFolder) });
  return (parts) => startAlerts(opened, parts);
}

function startAlerts(opened: OpenChannel[], parts: AlertParts): () => void {
  const { gateway, clock, log, requests } = parts;
  const { store, building } = gateway;
  for (const key of store.keys(KEY_PREFIX))
    if (!opened.some(({ name }) => key.startsWith(`${KEY_PREFIX}${name}/`))) store.cell(key).delete();

  const warn = (): void => {
    building.alertWarnings = running.flatMap(({ channel }) => channel.warning ?? []);
  };
  const running = opened.map(({ name, options, transport }) => {
    const key = `${KEY_PREFIX}${name}`;
    const channel = new Channel(name, transport, {
      outage: store.cell(`${key}/outage`),
      clock,
      log,
      onChange: warn,
    });
    const pageUrl = 'pageUrl' in options ? options.pageUrl : undefined;
    const testMessage = (): Message => new Composer(gateway.site, pageUrl, clock.wallMs()).test();
    const sender =
      options.driver === 'heartbeat'
        ? heartbeat(() => channel.send(testMessage()), options.everyMinutes * MINUTE_MS, parts)
        : new Outbox(`${key}/outbox`, channel, options, parts);
    return { name, channel, sender, testMessage, testedMs: Number.NEGATIVE_INFINITY };
  });
  warn();

  acceptAlertTests(requests, (asked) => {
    const chosen = running.filter(({ name }) => name === (asked ?? name));
    const names = running.map(({ name }) => name);
    if (chosen.length === 0)
      throw new InputError(`There is no such alert channel. ${suggest(asked ?? '', names)}`);
    const nowMs = clock.monotonicMs();
    if (chosen.some(({ testedMs }) => nowMs - testedMs < MIN_TEST_INTERVAL_SECONDS * SECOND_MS))
      throw new InputError(`A test has just been sent. Wait ${MIN_TEST_INTERVAL_SECONDS} seconds.`);
    return Promise.all(
      chosen.map(async (each): Promise<TestResult> => {
        each.testedMs = nowMs;
        const failure = await each.channel.send(each.testMessage());
        return { name: each.name, error: failure ? testFailureText(each.name, failure) : null };
      }),
    );
  });

  return () => {
    acceptAlertTests(requests);
    for (const { channel, sender } of running) {
      sender.close();
      channel.interrupt();
    }
    building.alertWarnings = [];
  };
}

/** It follows the rooms' rounds, so it stops when control does. One that fails is tried again in a minute. */
function heartbeat(
  beat: () => Promise<unknown>,
  periodMs: number,
  { gateway, clock }: AlertParts,
): { close(): void } {
  let dueMs = 0;
  const close = gateway.onRound(() => {
    const beatMs = clock.monotonicMs() - ROUND_JITTER_MS;
    if (clock.monotonicMs() < dueMs) return;
    dueMs = beatMs + MINUTE_MS;
    void beat().then((failure) => {
      if (!failure) dueMs = beatMs + periodMs;
    });
  });
  return { close };
}
