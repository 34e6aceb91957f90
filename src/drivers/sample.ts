/**
 * Lists what sensors measure: `co2` in ppm, `temperature` in °C, `humidity` in %, `wind` in m/s, `pm25` in µg/m³.
 * `windDirection` is in degrees, where the wind comes from, and `sun` in W/m² on the horizontal.
 * `pressure` is in hPa where the sensor stands. `rain`, `fire`, `armed` and `windAlarm` are 1 or 0, and so is
 * `windowOpen`, from a window's contact. `button` is 1, once for each press. `batteryLow` is 1 or 0.
 */
export const QUANTITIES = [
  'co2',
  'temperature',
  'humidity',
  'pm25',
  'wind',
  'windDirection',
  'sun',
  'rain',
  'fire',
  'armed',
  'pressure',
  'windAlarm',
  'windowOpen',
  'button',
  'batteryLow',
] as const;

export type Quantity = (typeof QUANTITIES)[number];

/** Lists the states that shut a window or stop its motor. */
export const HAZARDS = ['windAlarm', 'rain', 'fire', 'armed'] as const;
export type Hazard = (typeof HAZARDS)[number];

/** Lists the quantities that people rely on for protection, whose absence must be told. */
export const SAFETY_INPUTS = ['wind', ...HAZARDS] as const;

/** Describes what a sensor said at one moment. Drivers check framing; a room's graph judges the values. */
export type Sample = { [Q in Quantity]?: number | undefined };

export function holdsValue(sample: Sample): boolean {
  return Object.values(sample).some((value) => value !== undefined);
}

/** The names are written out, since every reading is asked this and a loop over them is several times slower. */
export function holdsSafetyInput({ wind, windAlarm, rain, fire, armed }: Sample): boolean {
  return (wind ?? windAlarm ?? rain ?? fire ?? armed) !== undefined;
}

/** A battery level alone says nothing of whether the sensor still measures. */
export function isOnlyBattery(sample: Sample): boolean {
  if (sample.batteryLow === undefined) return false;
  for (const quantity of QUANTITIES)
    if (quantity !== 'batteryLow' && sample[quantity] !== undefined) return false;
  return true;
}

/**
 * Hears what is wrong with a sensor. `lost` names the quantities that its driver can no longer vouch for:
 * they count as missing at once, and until a sample brings them again.
 */
export type OnFault = (message: string, lost?: readonly Quantity[]) => void;
