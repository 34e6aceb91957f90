import { textOf } from '../../common/text-of.ts';
import { memberOf } from '../../mqtt/json-path.ts';
import { celsiusOf } from '../units.ts';

/** These give the temperature of their own insides. */
const NOT_THE_AIR = /^(MHZ19|ESP32|ENERGY|S8$)/i;
/** Matches one of several probes. The numbers shift when a probe is added. `SetOption64` makes the dash an underscore. */
const NUMBERED_PROBE = /^DS18[a-z\d]+[-_]\d+$/i;
/** Tasmota tells chips of one model apart by a number, a pin or an address after the name. */
const CHIP_INDEX = /[-_].*/;
const HPA_PER_UNIT: Record<string, number> = { mmHg: 1.333_224, inHg: 33.863_89 };

type Reading = Record<string, unknown>;

/**
 * Tasmota files each reading under its chip's name. This adds the best of each at the top, where a default can
 * find it, and converts every temperature and pressure by the units that the message names.
 */
export function flattenTasmota(
  json: unknown,
  probeId: string | undefined,
  onFault: (message: string) => void,
): unknown {
  const chips = Object.entries(json ?? {}).filter((entry): entry is [string, Reading] => isReading(entry[1]));
  const isFahrenheit = memberOf(json, 'TempUnit') === 'F';
  const hpaPerUnit = HPA_PER_UNIT[textOf(memberOf(json, 'PressureUnit'))] ?? 1;
  const best: Reading = {};
  const thermometers = chips.filter(([name, chip]) => 'Temperature' in chip && !NOT_THE_AIR.test(name));
  const models = thermometers.map(([name]) => name.replace(CHIP_INDEX, ''));
  const twins = thermometers
    .map(([name]) => name)
    .filter((_, index) => models.some((model, other) => other !== index && model === models[index]));
  // A CO2 chip warms itself, so any other has the last word.
  chips.sort(([, a], [, b]) => Number('CarbonDioxide' in b) - Number('CarbonDioxide' in a));
  for (const [name, chip] of chips) {
    // A chip that is starting or silent is sent as zeros.
    if (chip.CarbonDioxide === 0)
      Object.assign(chip, { CarbonDioxide: null, Temperature: null, Humidity: null });
    if (isFahrenheit && typeof chip.Temperature === 'number') chip.Temperature = celsiusOf(chip.Temperature);
    if (typeof chip.Pressure === 'number') chip.Pressure *= hpaPerUnit;
    const isChosen =
      probeId === undefined
        ? !NOT_THE_AIR.test(name) && !NUMBERED_PROBE.test(name) && !twins.includes(name)
        : textOf(chip.Id).toLowerCase() === probeId.toLowerCase();
    for (const [key, value] of Object.entries(chip)) {
      if (value !== null && (key !== 'Temperature' || isChosen)) best[key] = value;
    }
  }
  if (best.Temperature === undefined) {
    const ids = chips.filter(([, chip]) => chip.Id !== undefined).map(([, chip]) => textOf(chip.Id));
    if (ids.length > Number(probeId === undefined)) onFault(`set its "probeId" to one of: ${ids.join(', ')}`);
    else if (twins.length > 0)
      onFault(
        `set "temperature" in its "fields" to one of: ${twins.map((name) => `${name}.Temperature`).join(', ')}`,
      );
  }
  return { ...best, ...(json as object) };
}

function isReading(value: unknown): value is Reading {
  return typeof value === 'object' && value !== null;
}
