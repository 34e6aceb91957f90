import { WINDOW_KINDS } from '../actuators/role-entries.ts';
import type { SensorEntry } from './survey.ts';

export const STARTER_ROOM = 'room1';

/** Thermometers, best first. A BME280 warms itself a little, and a CO2 chip a lot. */
const THERMOMETERS = [['sht4x', 'sht3x', 'ds18b20'], ['bme280'], ['scd4x', 'scd30']];
const HYGROMETERS = ['sht4x', 'sht3x'];

/** The text of a site file for one room with these sensors. It drives nothing until it is edited. */
export function starterSite(found: SensorEntry[]): string {
  return `// Casement's site file. After a change, run "sudo casement check" and "sudo casement reload".
{
  // The height above sea level, which corrects CO2 readings.
  // "altitudeM": 120,

  // Without a broker, Casement runs one that only this machine can reach.
  // "mqtt": { "url": "mqtt://broker.example:1883" },

  "rooms": {
    "${STARTER_ROOM}": {
      // Floor area times ceiling height.
      "volumeM3": 150,

      // When the room is in use. Without a schedule, always.
      // "schedule": [{ "days": ["mon", "tue", "wed", "thu", "fri"], "from": "08:30", "to": "16:30" }],

      // These two are examples. Set each pin (a BCM number) and each "activeLow" (true if a low level
      // energises the relay) from your own wiring: a wrong one runs the motor.
      // A new window shuts at once, unless you first run "sudo casement lock ${STARTER_ROOM}".
      // How does the window open? Add its "kind": one of ${WINDOW_KINDS.map((kind) => `"${kind}"`).join(', ')}.
      // In rain, a window opens a little when people need air, unless it is a "roof" window.
      // "window": { "driver": "gpio", "open": 17, "close": 27, "travelSeconds": 30, "activeLow": false },
      // "heating": { "driver": "gpio", "pin": 22, "activeLow": false, "normallyOpen": false },

      "sensors": {
${sensorLines(found)
  .map((line) => `        ${line}`)
  .join('\n')}
      }
    }
  }
}
`;
}

function sensorLines(found: SensorEntry[]): string[] {
  if (found.length === 0) {
    return [
      '// No sensor was found. This one is SIMULATED: replace it before you add a window or heating.',
      '"simulated": { "driver": "simulated" },',
    ];
  }
  return found.flatMap((entry) => {
    const alike = found.filter(({ driver }) => driver === entry.driver);
    const name = alike.length > 1 ? `${entry.driver}-${alike.indexOf(entry) + 1}` : entry.driver;
    const ignore = spoiltQuantities(entry, found);
    const fields = Object.entries(ignore.length > 0 ? { ...entry, ignore } : entry).map(
      ([key, value]) => `"${key}": ${JSON.stringify(value)}`,
    );
    return [
      ...(ignore.length > 0 ? ['// This chip warms itself, and a better thermometer was found.'] : []),
      ...(entry.driver === 'ds18b20'
        ? ["// Taken to be in the room's air, and not outdoors or on a pipe."]
        : []),
      `"${name}": { ${fields.join(', ')} },`,
    ];
  });
}

/** Warmth lowers relative humidity too. */
function spoiltQuantities(entry: SensorEntry, found: SensorEntry[]): string[] {
  const isFound = (drivers: string[]): boolean => found.some(({ driver }) => drivers.includes(driver));
  const rank = THERMOMETERS.findIndex((drivers) => drivers.includes(entry.driver));
  if (rank <= THERMOMETERS.findIndex(isFound)) return [];
  return isFound(HYGROMETERS) ? ['temperature', 'humidity'] : ['temperature'];
}
