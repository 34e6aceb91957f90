import { type DrivenWindowOptions, isSingleRelay, isTwoState } from '../actuators/options.ts';
import { WINDOW_KINDS } from '../actuators/role-entries.ts';
import { type RoomOptions, type Site, windLimitsOf, windowsOf } from '../config/site.ts';
import type { Quantity } from '../drivers/sample.ts';
import { isExpected, mayGive } from '../drivers/sources.ts';
import type { SiteExamination } from './examination.ts';
import { type Finding, warning } from './finding.ts';

const MAX_ROOMS_NAMED = 5;

interface WeatherNeed {
  weather: string;
  /** Any one of them will do. */
  quantities: Quantity[];
  isNeededBy(room: RoomOptions): boolean;
  action: string;
}

const WINDOWS = { isNeededBy: (room: RoomOptions) => windowsOf(room).length > 0, action: 'shut the windows' };

const WEATHER_NEEDS: WeatherNeed[] = [
  { weather: 'wind', quantities: ['wind', 'windAlarm'], ...WINDOWS },
  { weather: 'rain', quantities: ['rain'], ...WINDOWS },
  {
    weather: 'wind',
    quantities: ['wind', 'windAlarm'],
    isNeededBy: ({ shade }) => shade !== undefined,
    action: 'raise the shades',
  },
  {
    weather: 'wind speed',
    quantities: ['wind'],
    isNeededBy: (room) => windLimitsOf([room]).length > 0,
    action: 'keep the own wind limits',
  },
];

type AnyWindow =
  DrivenWindowOptions | (Extract<RoomOptions['window'], { driver: 'manual' }> & { name: string });

/** Asks how each window opens, since one in a roof that does not say so would let rain in. */
export function checkWindowKinds({ site }: SiteExamination): Finding[] {
  return Object.entries(site.rooms).flatMap(([name, room]) => {
    const manual = room.window?.driver === 'manual' ? [{ name: 'window', ...room.window }] : [];
    return [...windowsOf(room), ...manual].flatMap((window) =>
      checkKind(`window ${name}/${window.name}`, window),
    );
  });
}

function checkKind(subject: string, window: AnyWindow): Finding | [] {
  const { kind, rainGap } = window;
  // A room that takes a template's gap and says only its own kind has this unawares.
  if (kind === 'roof' && rainGap)
    return warning(subject, 'Its "rainGap" lets rain in through the roof.', 'Set its "rainGap" to 0.');
  if (kind !== undefined || rainGap !== undefined) return [];
  return warning(
    subject,
    `It has no "kind", so when people need air in rain, ${openingInRain(window)}. A roof window would let rain in.`,
    `Give it a "kind" in the site file: ${WINDOW_KINDS.join(', ')}. Or keep it shut in rain with "rainGap": 0.`,
  );
}

function openingInRain(window: AnyWindow): string {
  if (window.driver === 'manual') return 'the advice is to open it';
  if (isSingleRelay(window)) return 'it opens fully, as one relay can do no less';
  return isTwoState(window) ? 'it opens fully' : 'it opens a little';
}

/** A motor answers to the weather only if a sensor, outdoors or of its own room, tells of it. */
export function checkWeatherSensors({ site }: SiteExamination): Finding[] {
  return WEATHER_NEEDS.flatMap(({ weather, quantities, isNeededBy, action }) => {
    const names = Object.entries(site.rooms)
      .filter(([, room]) => isNeededBy(room) && !canHear(site, room, quantities))
      .map(([name]) => name);
    if (names.length === 0) return [];
    const others = names.length > MAX_ROOMS_NAMED ? ` and ${names.length - MAX_ROOMS_NAMED} more` : '';
    return warning(
      'weather',
      `No sensor gives ${weather}, so Casement cannot ${action} of ${names.slice(0, MAX_ROOMS_NAMED).join(', ')}${others} for it.`,
      `Add a ${weather} sensor under "outdoor" in the site file.`,
    );
  });
}

export function checkAdaptiveLimits({ site }: SiteExamination): Finding[] {
  const isAdaptive = ({ comfort, schedule = [], exceptions = [] }: RoomOptions): boolean =>
    [{ comfort }, ...schedule, ...exceptions].some((entry) => entry.comfort?.isAdaptive);
  if (!Object.values(site.rooms).some(isAdaptive)) return [];
  if (Object.values(site.outdoor?.sensors ?? {}).some((sensor) => mayGive(sensor, 'temperature') !== false))
    return [];
  const message = 'No sensor gives the outdoor temperature, so an adaptive limit stays at 26 °C.';
  return [warning('limits', message, 'Add a thermometer under "outdoor" in the site file.')];
}

/** An MQTT sensor takes weather from any message, but one in a room counts only if the site file names that. */
function canHear({ outdoor }: Site, room: RoomOptions, quantities: Quantity[]): boolean {
  return quantities.some(
    (quantity) =>
      Object.values(outdoor?.sensors ?? {}).some((sensor) => mayGive(sensor, quantity) !== false) ||
      Object.values(room.sensors).some((sensor) => isExpected(sensor, quantity)),
  );
}
