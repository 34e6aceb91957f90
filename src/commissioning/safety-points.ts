import { can, isSimulated, isSingleRelay, type OutputOptions } from '../actuators/options.ts';
import { outputsOf, type Site, sensorsOf, windowsOf } from '../config/site.ts';
import { mayGive } from '../drivers/sources.ts';

function isReal(output: OutputOptions | undefined): boolean {
  return output !== undefined && !isSimulated(output);
}

/** What software cannot provide or see, for the equipment that this site has. */
export function safetyPoints(site: Site): string[] {
  const rooms = Object.values(site.rooms);
  const windows = rooms.flatMap(windowsOf).filter(isReal);
  const hasMotor = windows.length > 0;
  const hasFan = rooms.some(({ fan }) => isReal(fan));
  const hasHeat = [site.boiler, ...rooms.map(({ heating }) => heating)].some(isReal);
  const points: [applies: boolean, point: string][] = [
    [
      windows.some((window) => can(window, 'multi-switch')),
      "Interlock each window's open and close relays in hardware. Both pins can be live during boot.",
    ],
    [
      hasMotor,
      'Each motor must stop at its own limit switches. Casement runs it against the end to find its position.',
    ],
    [
      hasMotor,
      'A window within 2.5 m of where people stand needs trap protection in hardware. Whoever joins a drive to a window owes the risk assessment; record it for each.',
    ],
    [
      hasMotor,
      'Where someone could fall, fit a mechanical restrictor to 100 mm. "maxOpening" does not replace it.',
    ],
    [
      hasMotor,
      'Nothing shuts a window in a power cut without backup power. Wire rain and wind sensors to the motor controller too.',
    ],
    [
      windows.some(isSingleRelay),
      'A single-relay window shuts when its relay loses power, even under a service lock. Shut it before you work on it.',
    ],
    [
      outputsOf(site).some(({ normallyOpen }) => normallyOpen),
      'A normally open valve opens, and heats its room, whenever Casement stops.',
    ],
    [hasHeat, 'Heaters and boilers need their own limit thermostat and frost protection.'],
    [hasFan, 'An extract fan can pull fumes back from an open-flued appliance.'],
    [
      hasMotor || hasFan || hasHeat,
      'Isolate the supply before you work on anything that Casement drives. "casement lock" is not isolation.',
    ],
    [
      sensorsOf(site).some((sensor) => mayGive(sensor, 'fire')),
      "On the fire input Casement stops its fans and leaves the windows as they are. Check that against the building's fire strategy.",
    ],
    [
      true,
      'Casement is not smoke control: never connect it to a smoke vent. A CO2 sensor does not detect carbon monoxide.',
    ],
  ];
  return points.flatMap(([applies, point]) => (applies ? point : []));
}
