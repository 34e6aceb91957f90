import { textOf } from '../../common/text-of.ts';
import { Battery } from '../../drivers/mqtt/battery.ts';
import { cachedRepeatCheck } from '../../drivers/mqtt/last-seen.ts';
import { Availability } from '../../mqtt/availability.ts';
import { getterFor, memberOf, parsePayload, WHOLE } from '../../mqtt/json-path.ts';
import { asFlag, asNumber } from '../../mqtt/values.ts';
import { SECOND_MS } from '../../time/clock.ts';
import type { OutputContext } from '../actuator-kind.ts';
import type { Channel, ChannelEvents } from '../remote/channel.ts';
import type { MqttOutputOptions } from './options.ts';
import { type Dialect, type MqttCommand, offSecondsOf, presetDialect } from './presets.ts';

/** Rooms decide before the broker has been reached, and that must not raise an alarm at every start. */
const CONNECTING_MS = 10 * SECOND_MS;

export function openChannel(
  options: MqttOutputOptions,
  { broker, clock }: OutputContext,
  events: ChannelEvents,
): Channel {
  if (!broker) throw new Error('An output on MQTT needs a broker.');
  const dueAtMs = clock.monotonicMs() + (broker.isConnected ? 0 : CONNECTING_MS);
  const dialect = dialectOf(options);
  const { set, off, stop, toEnd, armOffTimer, askState, states } = dialect;
  let linkReturnedAtMs: number | undefined;
  let wasLinkLost = false;
  // This listener comes before the one that announces a return.
  const stopWatchingLink = broker.onLink((isUp) => {
    wasLinkLost ||= !isUp;
    if (isUp && wasLinkLost) linkReturnedAtMs = clock.monotonicMs();
  });
  const isCachedRepeat = cachedRepeatCheck(clock);
  const battery = new Battery({ fields: {}, named: [], preset: options.preset });
  let isBatteryLow = false;
  const availability = new Availability(broker, dialect.availability, events.onReturn);
  const stops = states.map(([topic, path]) => {
    const get = getterFor(path);
    // A device that reports only changes has left its state with the broker. Others must answer afresh.
    return broker.listen(
      topic,
      dialect.answersEveryCommand ? 'readings' : 'status',
      (payload, _, isRetained) => {
        const json = parsePayload(payload);
        const state = get(json);
        isBatteryLow = Boolean(battery.receive({ values: {} }, payload, json, undefined) ?? isBatteryLow);
        const value = off ? relayState(state, dialect) : asNumber(state);
        if (value !== undefined)
          events.onReport(value, !isRetained && !isCachedRepeat(memberOf(json, 'last_seen')));
      },
    );
  });

  const publish = async (
    commands: (MqttCommand | undefined)[],
    signal: AbortSignal,
    value = 0,
  ): Promise<void> => {
    const deliveries = commands
      .filter((command) => command !== undefined)
      .map(([topic, template]) => {
        const payload = template
          .replaceAll('{value}', String(value))
          .replaceAll('{offSeconds}', String(offSecondsOf(options)));
        // A retained command would be obeyed again whenever the device reconnects.
        return broker.command({ topic, payload, retain: false }, signal);
      });
    await Promise.all(deliveries);
  };

  const reports = dialect.answersEveryCommand ? 'always' : 'changes';
  const hasOffTimer = options.driver === 'mqtt' && dialect.hasOffTimer && options.onPayload === undefined;
  return {
    get problem() {
      return availability.problem;
    },
    get isBatteryLow() {
      return isBatteryLow;
    },
    get isStarting() {
      return clock.monotonicMs() < dueAtMs;
    },
    get linkAgeMs() {
      return linkReturnedAtMs === undefined ? undefined : clock.monotonicMs() - linkReturnedAtMs;
    },
    offTimerMs: hasOffTimer ? offSecondsOf(options) * SECOND_MS : undefined,
    reports: states.length === 0 ? 'never' : reports,
    send: (value, signal) =>
      publish(
        off && value === 0 ? [off, askState] : [armOffTimer, toEnd?.[value] ?? set, askState],
        signal,
        value,
      ),
    stop: options.driver === 'mqtt-cover' ? (signal) => publish([stop], signal) : undefined,
    close() {
      stopWatchingLink();
      availability.close();
      for (const stopListening of stops) stopListening();
    },
  };
}

/** The preset, with whatever the site file says instead. */
function dialectOf(options: MqttOutputOptions): Dialect {
  const dialect = presetDialect(options);
  const { stateTopic, stateField, availabilityTopic } = options;
  if (stateTopic) dialect.states = [[stateTopic, stateField ?? WHOLE]];
  else if (stateField) dialect.states = dialect.states.map(([topic]) => [topic, stateField]);
  if (availabilityTopic) dialect.availability = [availabilityTopic];
  dialect.set[1] = (options.driver === 'mqtt' ? options.onPayload : options.payload) ?? dialect.set[1];
  if (options.driver === 'mqtt' && dialect.off) dialect.off[1] = options.offPayload ?? dialect.off[1];
  if (options.driver === 'mqtt-cover' && dialect.stop) {
    dialect.stop = [options.stopTopic ?? dialect.stop[0], options.stopPayload ?? dialect.stop[1]];
  }
  return dialect;
}

/** A relay's own words come first: with them, a site file can turn a relay's sense round. */
function relayState(state: unknown, { set, off }: Dialect): number | undefined {
  if (textOf(state) === set[1]) return 1;
  // A Shelly that has tripped is off.
  return textOf(state) === off?.[1] || state === 'overpower' ? 0 : asFlag(state);
}
