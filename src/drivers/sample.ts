/**
 * What sensors measure: `co2` in ppm, `temperature` in °C, `humidity` in %, `wind` in m/s, `pm25` in µg/m³.
 * `rain`, `fire` and `armed` are 1 or 0.
 */
export const QUANTITIES = [
  'co2',
  'temperature',
  'humidity',
  'pm25',
  'wind',
  'rain',
  'fire',
  'armed',
] as const;

export type Quantity = (typeof QUANTITIES)[number];

/** What a sensor said at one moment. Drivers check framing; a room's graph judges the values. */
export type Sample = { [Q in Quantity]?: number | undefined };
