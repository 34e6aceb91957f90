import { type Getter, getterFor, memberOf } from '../../mqtt/json-path.ts';
import { asFlag, asNumber } from '../../mqtt/values.ts';
import type { Feed } from './feeds.ts';
import type { MqttSensorOptions } from './options.ts';
import { stateReader } from './words.ts';

const LOW_PERCENT = 15;
/** A cell reads several points higher when it is warm or has rested, so only a new one gets this far. */
const RECOVERED_PERCENT = 30;
const MAX_VOLTS = 15;

const FLAG_KEYS = ['battery_low', 'batteryLow', 'low_battery', 'lowBattery'];
const LEVEL_KEYS = [
  'battery.percent',
  'battery',
  'Battery',
  'battery_level',
  'batteryLevel',
  'battery_percent',
  'battery_state',
];
const MENTIONS_BATTERY = /batt/i;

const asLow = stateReader('batteryLow');
const defaultFlag = firstOf(FLAG_KEYS.map(getterFor));
const defaultLevel = firstOf([...LEVEL_KEYS.map(getterFor), rtl433Percent]);

/** Tracks whether a device's battery is low, by its own flag or by its level. They may come in different messages. */
export class Battery {
  private readonly usesDefaultKeys: boolean;
  private readonly mayBeVolts: boolean;
  private isVolts = false;
  private isFlagged = false;
  private isLevelLow = false;

  constructor({
    fields,
    named,
    preset,
  }: Pick<MqttSensorOptions, 'named'> & {
    fields: { battery?: string | null };
    preset?: string | undefined;
  }) {
    const isNamed = named.includes('battery') || named.includes('batteryLow');
    this.usesDefaultKeys = !isNamed && !fields.battery;
    // Zigbee counts in half percents.
    this.mayBeVolts = preset !== 'zigbee2mqtt';
  }

  /** `flag` is the named `batteryLow`, as read. Returns nothing if the message does not tell. */
  receive(
    { values }: Pick<Feed, 'values'>,
    payload: string,
    json: unknown,
    flag: number | undefined,
  ): number | undefined {
    let level = values.battery?.(json);
    if (this.usesDefaultKeys) {
      if (!MENTIONS_BATTERY.test(payload)) return undefined;
      flag = asLow(defaultFlag(json));
      level = defaultLevel(json);
    }
    const isLevelLow = this.judge(level);
    if (flag === undefined && isLevelLow === undefined) return undefined;
    if (flag !== undefined) this.isFlagged = flag > 0;
    this.isLevelLow = isLevelLow ?? this.isLevelLow;
    return Number(this.isFlagged || this.isLevelLow);
  }

  private judge(level: unknown): boolean | undefined {
    const percent = asNumber(level);
    if (percent === undefined) {
      const low = typeof level === 'string' ? asLow(level) : undefined;
      return low === undefined ? undefined : low > 0;
    }
    // Some devices send volts or millivolts under the same key, and those say nothing without the cell's type.
    if (percent > MAX_VOLTS) this.isVolts = false;
    else if (this.mayBeVolts && !Number.isInteger(percent) && !this.isLevelLow) this.isVolts = true;
    if (this.isVolts || percent < 0 || percent > 100) return undefined;
    return this.isLevelLow ? percent < RECOVERED_PERCENT : percent <= LOW_PERCENT;
  }
}

function firstOf(getters: Getter[]): Getter {
  return (json) => getters.reduce<unknown>((found, get) => found ?? get(json), undefined);
}

/** rtl_433 gives `battery_ok` from 0 to 1. */
function rtl433Percent(json: unknown): number | undefined {
  const ok = memberOf(json, 'battery_ok');
  const share = asNumber(ok) ?? asFlag(ok);
  return share === undefined ? undefined : Math.round(100 * share);
}
