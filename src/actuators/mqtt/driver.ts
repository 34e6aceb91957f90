import { isDeepStrictEqual } from 'node:util';
import { textOf } from '../../common/text-of.ts';
import { Battery } from '../../drivers/mqtt/battery.ts';
import { cachedRepeatCheck } from '../../drivers/mqtt/last-seen.ts';
import { Availability } from '../../mqtt/availability.ts';
import type { Broker } from '../../mqtt/broker.ts';
import { getterFor, memberOf, parsePayload } from '../../mqtt/json-path.ts';
import { asFlag, asNumber } from '../../mqtt/values.ts';
import { type ZigbeeDirectory, zigbeeDirectoryOf } from '../../mqtt/zigbee-directory.ts';
import { type Clock, SECOND_MS } from '../../time/clock.ts';
import type { OutputContext } from '../actuator-kind.ts';
import type { Channel, ChannelEvents } from '../remote/channel.ts';
import { CoverEnds } from './cover-ends.ts';
import { type Dialect, hasOffTimer, type MqttCommand, type MqttReport, offSecondsOf } from './dialect.ts';
import type { MqttOutputOptions } from './options.ts';
import { dialectOf } from './presets.ts';

/** Rooms decide before the broker has been reached, and that must not raise an alarm at every start. */
const CONNECTING_MS = 10 * SECOND_MS;
const MAX_REFUSAL_LENGTH = 200;
const NO_POSITIONS =
  'it takes no positions, so it only opens fully or shuts. Calibrate it, or set "endsOnly" to true';

export function openChannel(
  options: MqttOutputOptions,
  { broker, clock }: OutputContext,
  events: ChannelEvents,
): Channel {
  if (!broker) throw new Error('An output on MQTT needs a broker.');
  return new MqttChannel(options, broker, clock, events);
}

class MqttChannel implements Channel {
  readonly stop: Channel['stop'];
  isBatteryLow = false;
  private dialect: Dialect;
  private readonly directory: ZigbeeDirectory | undefined;
  private readonly availability: Availability;
  private readonly ends: CoverEnds | undefined;
  private readonly battery: Battery;
  private readonly isCachedRepeat: ReturnType<typeof cachedRepeatCheck>;
  private readonly dueAtMs: number;
  private readonly stops: (() => void)[] = [];
  private reportStops: (() => void)[];
  private linkReturnedAtMs: number | undefined;
  private lastValue: number | undefined;
  private deviceError: string | undefined;

  constructor(
    private readonly options: MqttOutputOptions,
    private readonly broker: Broker,
    private readonly clock: Clock,
    private readonly events: ChannelEvents,
  ) {
    this.dueAtMs = clock.monotonicMs() + (broker.isConnected ? 0 : CONNECTING_MS);
    if (options.preset === 'zigbee2mqtt') {
      this.directory = zigbeeDirectoryOf(broker, clock);
      this.directory.watch(options.topic);
      this.stops.push(this.directory.listeners.add(() => this.relearn()));
    }
    this.dialect = dialectOf(options, this.directory?.find(options.topic));
    let wasLinkLost = false;
    // This listener comes before the one that announces a return.
    this.stops.push(
      broker.onLink((isUp) => {
        wasLinkLost ||= !isUp;
        if (isUp && wasLinkLost) this.linkReturnedAtMs = clock.monotonicMs();
      }),
    );
    this.isCachedRepeat = cachedRepeatCheck(clock);
    this.battery = new Battery({ fields: {}, named: [], preset: options.preset });
    this.availability = new Availability(broker, this.dialect.availability, events.onReturn);
    if (options.driver === 'mqtt-cover') {
      this.ends = new CoverEnds(options, clock);
      this.stop = (signal) => this.sendStop(signal);
    }
    this.reportStops = this.listenToReports();
  }

  get problem(): string | undefined {
    return this.availability.problem;
  }

  get refusal(): string | undefined {
    const { lastValue, dialect } = this;
    if (lastValue !== undefined && this.ends?.cannotReach(lastValue, dialect)) return NO_POSITIONS;
    return dialect.mismatch ?? this.deviceError;
  }

  get isStarting(): boolean {
    return this.clock.monotonicMs() < this.dueAtMs;
  }

  get linkAgeMs(): number | undefined {
    return this.linkReturnedAtMs === undefined ? undefined : this.clock.monotonicMs() - this.linkReturnedAtMs;
  }

  get offTimerMs(): number | undefined {
    return hasOffTimer(this.dialect) ? offSecondsOf(this.options) * SECOND_MS : undefined;
  }

  get lacksOffTimer(): boolean {
    return this.options.driver === 'mqtt' && this.options.offTimer && !hasOffTimer(this.dialect);
  }

  get reports(): Channel['reports'] {
    if (this.dialect.states.length === 0) return 'never';
    return this.dialect.answersEveryCommand ? 'always' : 'changes';
  }

  async send(value: number, signal: AbortSignal): Promise<void> {
    const { options, directory } = this;
    directory?.watch(options.topic);
    this.lastValue = value;
    this.ends?.noteCommand(this.reachable(value));
    await this.publish(this.commandsFor(value), signal);
    // Half of all heads ignore the usual key. `safe-state` must not leave before it has learnt theirs.
    if (options.driver === 'mqtt-valve' && !directory?.find(options.topic)) await directory?.catchUp();
  }

  close(): void {
    this.availability.close();
    for (const stop of [...this.stops, ...this.reportStops]) stop();
  }

  private sendStop(signal: AbortSignal): Promise<void> {
    this.lastValue = undefined;
    this.deviceError = undefined;
    this.ends?.noteCommand(undefined);
    return this.publish(this.dialect.stop ? [this.dialect.stop] : [], signal);
  }

  /** A place between the ends may be a limit for rain or for safety, which only the safe end keeps. */
  private reachable(value: number): number {
    return this.ends?.cannotReach(value, this.dialect) ? this.ends.safeEnd : value;
  }

  private commandsFor(wanted: number): MqttCommand[] {
    const { set, off, toEnd, armOffTimer, askState, scale } = this.dialect;
    const value = scale?.toDevice(wanted) ?? this.reachable(wanted);
    const commands = off && value === 0 ? [off, askState] : [armOffTimer, toEnd?.[value] ?? set, askState];
    return commands
      .filter((command) => command !== undefined)
      .map(([topic, template]) => [
        topic,
        template
          .replaceAll('{value}', String(value))
          .replaceAll('{offSeconds}', String(offSecondsOf(this.options))),
      ]);
  }

  private async publish(commands: MqttCommand[], signal: AbortSignal): Promise<void> {
    // A retained command would be obeyed again whenever the device reconnects.
    await Promise.all(
      commands.map(([topic, payload]) => this.broker.command({ topic, payload, retain: false }, signal)),
    );
  }

  /** Zigbee2MQTT sends its list again at any change to any device, which must move nothing here. */
  private relearn(): void {
    const { options, lastValue } = this;
    const commands = (): unknown => (lastValue === undefined ? [] : this.commandsFor(lastValue));
    const before = { commands: commands(), states: this.dialect.states };
    this.dialect = dialectOf(options, this.directory?.find(options.topic));
    if (!isDeepStrictEqual(before.states, this.dialect.states)) {
      for (const stop of this.reportStops) stop();
      this.reportStops = this.listenToReports();
    }
    if (!isDeepStrictEqual(before.commands, commands())) this.events.onReturn();
  }

  /** A position comes before a motion, which counts only if there is none. */
  private listenToReports(): (() => void)[] {
    const { states, motions, refusals } = this.dialect;
    return [
      ...states.map((report) => this.listen(report, (state) => this.valueIn(state))),
      ...(motions?.reports ?? []).map((report) =>
        this.listen(report, (word) => {
          const [, motion] = Object.entries(motions?.words ?? {}).find(([known]) => known === word) ?? [];
          return motion && this.ends?.hearMotion(motion, this.dialect);
        }),
      ),
      ...(refusals ? [this.listen(refusals, (error) => this.noteRefusal(error))] : []),
    ];
  }

  private listen([topic, path]: MqttReport, read: (found: unknown) => number | undefined): () => void {
    const get = typeof path === 'string' ? getterFor(path) : path;
    // A device that reports only changes has left its state with the broker. Others must answer afresh.
    const kind = this.dialect.answersEveryCommand ? 'readings' : 'status';
    return this.broker.listen(topic, kind, (payload, _, isRetained) => {
      const json = parsePayload(payload);
      const isLow = this.battery.receive({ values: {} }, payload, json, undefined);
      this.isBatteryLow = Boolean(isLow ?? this.isBatteryLow);
      const value = read(get(json));
      if (value !== undefined)
        this.events.onReport(value, !isRetained && !this.isCachedRepeat(memberOf(json, 'last_seen')));
    });
  }

  private valueIn(state: unknown): number | undefined {
    const { dialect, ends, options, lastValue } = this;
    if (dialect.off) return relayState(state, dialect);
    const number = asNumber(state);
    if (ends && dialect.motions && (state === null || number !== undefined))
      return ends.hearPosition(number ?? null);
    if (options.driver === 'mqtt-cover' && options.endsOnly && number === undefined) return endOf(state);
    const { scale } = dialect;
    if (number === undefined || !scale) return number;
    // A set-point that was fitted to the device's range stands for the one that was meant.
    const meant = 'onC' in options && options.control === 'setpoint' ? [options.onC, options.offC] : [];
    const match = [lastValue, ...meant].find(
      (value) => value !== undefined && scale.toDevice(value) === number,
    );
    return match ?? scale.fromDevice(number);
  }

  private noteRefusal(error: unknown): undefined {
    if (error === null) this.deviceError = undefined;
    else if (error !== undefined)
      this.deviceError = `the device says: ${textOf(error).slice(0, MAX_REFUSAL_LENGTH)}`;
  }
}

/** A relay's own words come first: with them, a site file can turn a relay's sense round. */
function relayState(state: unknown, { set, off }: Dialect): number | undefined {
  if (textOf(state) === set[1]) return 1;
  // A Shelly that has tripped is off.
  return textOf(state) === off?.[1] || state === 'overpower' ? 0 : asFlag(state);
}

/** An end switch says "open" or "closed". */
function endOf(state: unknown): number | undefined {
  const flag = asFlag(state);
  return flag === undefined ? undefined : 100 * flag;
}
