import { can, type DrivenWindowOptions, isSingleRelay } from '../actuators/options.ts';
import { type RoomOptions, windowsOf } from '../config/site.ts';
import type { RoomSettings, WindowSettings } from '../control/conditions.ts';
import type { Safety } from '../control/options.ts';

const RELAY_SPEEDS = [0, 1];
const VARIABLE_SPEEDS = [0, 0.25, 0.5, 0.75, 1];

/** The part of a room's options that the law may see. */
export function settingsOf(options: RoomOptions, safety: Safety): RoomSettings {
  const { volumeM3, comfort, airsAfterHours, window, fan, heating } = options;
  return {
    volumeM3,
    comfort,
    frostC: safety.frostC,
    outdoorPm25Limit: safety.outdoorPm25,
    hasTimetable: options.schedule !== undefined,
    airsAfterHours,
    window:
      window?.driver === 'manual'
        ? { isManual: true, isTwoState: false, maxOpening: 1, rainGap: rainGapOf(window), nightCooling: 0 }
        : asOneWindow(windowsOf(options)),
    fan: fan && {
      airPerHour: fan.airflowM3PerHour / volumeM3,
      heatRecovery: fan.heatRecovery,
      speeds: can(fan, 'level') ? VARIABLE_SPEEDS : RELAY_SPEEDS,
    },
    hasHeating: heating !== undefined,
    isHeatAsked: false,
    draughtFactor: 1,
  };
}

/** The settings while someone has asked for a temperature. It holds in or out of use, and the window does not fight it. */
export function heatingTo(settings: RoomSettings, heatToC: number): RoomSettings {
  const coolAboveC = Math.max(settings.comfort.coolAboveC, heatToC + 2);
  const comfort = { ...settings.comfort, heatToC, setbackC: heatToC, coolAboveC };
  return { ...settings, comfort, isHeatAsked: true };
}

export function widestOpening(window: DrivenWindowOptions): number {
  return window.maxOpening ?? 1;
}

/** A window's hard limit in rain, if it has one. Rain falls straight through a roof window. */
export function rainGapOf(
  window: NonNullable<RoomOptions['window']> | DrivenWindowOptions,
): number | undefined {
  return window.rainGap ?? (window.kind === 'roof' ? 0 : undefined);
}

/** Each window keeps to its own widest opening and rain gap. At night, all keep to the strictest. */
function asOneWindow(windows: DrivenWindowOptions[]): WindowSettings | undefined {
  if (windows.length === 0) return undefined;
  const rainGaps = windows.map(rainGapOf);
  return {
    isManual: false,
    isTwoState: windows.every(isSingleRelay),
    maxOpening: Math.max(...windows.map(widestOpening)),
    rainGap: rainGaps.every((gap) => gap !== undefined) ? Math.max(...rainGaps) : undefined,
    nightCooling: Math.min(...windows.map(({ nightCooling }) => nightCooling)),
  };
}
