import type { WINDOW_KINDS } from '../actuators/role-entries.ts';
import { type RoomOptions, windowsOf } from '../config/site.ts';
import type { Sky } from '../control/sky.ts';
import type { SiteWeather } from './weather.ts';

const RADIANS_PER_DEGREE = Math.PI / 180;
/** A wall gets about half of the sun that the ground does, so its glass counts twice the model's level area. */
const GLASS_PER_SUN_AREA = 2;
/** A lowered blind keeps this share of the sun out. */
const SHADE_EFFECT = 0.7;
/** Wind drives this much more air through a window that faces it, and this much less through one in its lee. */
const WINDWARD_EFFECT = 0.6;
/** The share of the rain on an opening that gets past the sash. These are estimates, and no standard gives them. */
const RAIN_SHARES = { 'top-hung': 0.2, 'bottom-hung': 0.5, 'side-hung': 0.8, sliding: 1 };
const UNKNOWN_KIND_RAIN_SHARE = 0.5;

export interface Placement {
  kind?: (typeof WINDOW_KINDS)[number] | undefined;
  facing?: number | undefined;
}

/** A room's glazed walls, which share its glass equally. */
export class Facade {
  private readonly facings: number[];

  constructor(
    private readonly options: RoomOptions,
    private readonly sky: Sky,
  ) {
    const parts = [options.window, ...windowsOf(options), options.shade];
    this.facings = [...new Set(parts.flatMap((part) => part?.facing ?? []))];
  }

  /** Gives the sun that gets in, for each m² of the model's `sunAreaM2`. A shade with a facing covers that wall alone. */
  sunWattsPerM2(wallMs: number, horizontalWattsPerM2: number, shade: number): number {
    const { facings, sky, options } = this;
    const passed = 1 - SHADE_EFFECT * shade;
    if (facings.length === 0) return horizontalWattsPerM2 * passed;
    let sum = 0;
    for (const facing of facings) {
      const isShaded = facing === (options.shade?.facing ?? facing);
      sum += sky.onWallWattsPerM2(wallMs, horizontalWattsPerM2, facing) * (isShaded ? passed : 1);
    }
    return (GLASS_PER_SUN_AREA * sum) / facings.length;
  }
}

/** It is 1 for a window whose wall, or whose wind, has no known direction. */
export function windEffectOn(window: Placement, weather: SiteWeather): number {
  return 1 + WINDWARD_EFFECT * (windwardness(window, weather) ?? 0);
}

/** A wall gets the driving rain of ISO 15927-3, with no shelter. A roof gets all that falls. */
export function rainLitresPerM2Hour(window: Placement, weather: SiteWeather): number {
  const { windMetresPerSecond, rainMmPerHour = 0 } = weather;
  if (window.kind === 'roof' || rainMmPerHour === 0) return rainMmPerHour;
  // The mean over all directions stands in for one that is not known.
  const exposure = Math.max(0, windwardness(window, weather) ?? 1 / Math.PI);
  const share = window.kind ? RAIN_SHARES[window.kind] : UNKNOWN_KIND_RAIN_SHARE;
  return (2 / 9) * windMetresPerSecond * rainMmPerHour ** (8 / 9) * exposure * share;
}

function windwardness({ facing }: Placement, { windFromDegrees }: SiteWeather): number | undefined {
  if (facing === undefined || windFromDegrees === undefined) return undefined;
  return Math.cos((windFromDegrees - facing) * RADIANS_PER_DEGREE);
}
