import * as v from 'valibot';
import { clamp, roundTo } from '../../common/numbers.ts';
import { read } from '../../drivers/gpio/driver.ts';
import type { Lines } from '../../drivers/gpio/lines.ts';
import { kind as gpioInput } from '../../drivers/gpio/options.ts';
import type { SiteContext } from '../../drivers/sensor-kind.ts';
import { getterFor, parsePayload, WHOLE } from '../../mqtt/json-path.ts';
import { asNumber } from '../../mqtt/values.ts';
import { SECOND_MS } from '../../time/clock.ts';
import type { OutputContext } from '../actuator-kind.ts';
import { SensedWindow, type SensedWindowParts, type WindowSensors } from '../sensed-window.ts';
import type { FeedbackOptions } from './options.ts';

const SWITCH_LAG_MS = 2 * SECOND_MS;
const MQTT_LAG_MS = 15 * SECOND_MS;
/** A reading this far past either end is a broken wire, or a code for an unknown position. */
const MAX_OVERRANGE = 0.1;

export function withFeedback(
  parts: Pick<SensedWindowParts, 'window' | 'onManualMove'>,
  options: FeedbackOptions,
  context: OutputContext,
  lines?: Lines,
): SensedWindow {
  return new SensedWindow({
    ...parts,
    clock: context.clock,
    sensors: new WiredSensors(options, context, lines),
  });
}

/** End switches on GPIO pins, and a position on MQTT. */
class WiredSensors implements WindowSensors {
  isShut: boolean | undefined;
  isOpen: boolean | undefined;
  position: number | undefined;
  readonly hasPositionSensor: boolean;
  readonly lagMs: number;
  onChange = (): void => {};
  private readonly faults = new Map<string, string>();
  private readonly stops: (() => void)[] = [];

  constructor(
    { shutSwitch, openSwitch, positionSensor }: FeedbackOptions,
    private readonly context: OutputContext,
    private readonly lines: Lines | undefined,
  ) {
    this.hasPositionSensor = positionSensor !== undefined;
    this.lagMs = positionSensor ? MQTT_LAG_MS : SWITCH_LAG_MS;
    if (shutSwitch) this.followSwitch('isShut', shutSwitch);
    if (openSwitch) this.followSwitch('isOpen', openSwitch);
    if (positionSensor) this.followPosition(positionSensor);
  }

  get fault(): string | undefined {
    return this.faults.values().next().value;
  }

  close(): void {
    for (const stop of this.stops) stop();
  }

  /** A switch is read as a window's contact is, with its debouncing and its restarts. */
  private followSwitch(key: 'isShut' | 'isOpen', wiring: object): void {
    const options = v.parse(gpioInput.options, { driver: 'gpio', input: 'windowOpen', ...wiring });
    const onFault = (message: string): void => {
      this.faults.set(key, `an end switch cannot be read: ${message}`);
      this.update(key, undefined);
    };
    const samples = read(options, { ...this.context, onFault } as SiteContext, this.lines);
    const subscription = samples.subscribe(({ windowOpen: isActive }) => {
      this.faults.delete(key);
      this.update(key, isActive === 1);
    });
    this.stops.push(() => subscription.unsubscribe());
  }

  private followPosition(sensor: NonNullable<FeedbackOptions['positionSensor']>): void {
    const { broker } = this.context;
    if (!broker) throw new Error('A position sensor needs a broker.');
    const { topic, field = WHOLE, shutValue, openValue } = sensor;
    const get = getterFor(field);
    const hear = (payload: string): void => {
      const value = asNumber(get(parsePayload(payload)));
      if (value === undefined) return;
      const level = (value - shutValue) / (openValue - shutValue);
      const isInRange = level >= -MAX_OVERRANGE && level <= 1 + MAX_OVERRANGE;
      this.update('position', isInRange ? roundTo(clamp(level, 0, 1), 100) : undefined);
    };
    // A retained position may be of any age, and moves that were made meanwhile would seem to have failed.
    this.stops.push(
      broker.listen(topic, 'readings', hear),
      broker.onLink((isUp) => isUp || this.update('position', undefined)),
    );
  }

  private update<Key extends 'isShut' | 'isOpen' | 'position'>(key: Key, value: this[Key]): void {
    if (this[key] === value) return;
    this[key] = value;
    this.onChange();
  }
}
