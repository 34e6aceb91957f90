import { can, isSimulated, isSingleRelay, type OutputOptions } from '../actuators/options.ts';
import { radiatorsOf } from '../config/room-options.ts';
import { outputsOf, type Site, sensorsOf, shadesOf, windowsOf } from '../config/site.ts';
import { mayGive } from '../drivers/sources.ts';

function isReal(output: OutputOptions | undefined): boolean {
  return output !== undefined && !isSimulated(output);
}

/** What software cannot provide or see, for the equipment that this site has. */
export function safetyPoints(site: Site): string[] {
  const rooms = Object.values(site.rooms);
  const windows = rooms.flatMap(windowsOf).filter(isReal);
  const hasMotor = windows.length > 0;
  const shades = rooms.flatMap(shadesOf).filter(isReal);
  const hasAirUnit = Object.values(site.airUnits ?? {}).some(isReal);
  const hasFan = hasAirUnit || rooms.some(({ fan }) => isReal(fan));
  const hasHeat = [site.boiler, ...rooms.flatMap(radiatorsOf)].some(isReal);
  const points: [applies: boolean, point: string][] = [
    [
      windows.some((window) => can(window, 'multi-switch')),
      "Interlock each window's open and close relays in hardware. Both pins can be live during boot.",
    ],
    [
      shades.some((shade) => can(shade, 'multi-switch')),
      "Interlock each shade's up and down relays in hardware, and never wire two shade motors in parallel.",
    ],
    [
      shades.length > 0,
      'A shade stays as it is in a fire or a power cut. Keep it off escape routes, and give an outdoor one a wind sensor of its own.',
    ],
    [
      hasAirUnit,
      'An air unit needs its own frost protection, and a wired stop from the fire panel. Check that it really stands when it is told to.',
    ],
    [
      hasMotor || shades.length > 0,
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
      hasMotor || shades.length > 0 || hasFan || hasHeat,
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
