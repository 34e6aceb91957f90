import type { RoomOptions } from '../config/site.ts';
import type { Settings, WindowSettings } from '../control/conditions.ts';
import type { Safety } from '../control/options.ts';

const MANUAL_WINDOW: WindowSettings = { isManual: true, maxOpening: 1, rainGap: 0, nightCooling: 0 };

/** The part of a room's options that the law may see. */
export function settingsOf(options: RoomOptions, safety: Safety): Settings {
  const { volumeM3, comfort, serviceLock, airsAfterHours, window, fan, heating } = options;
  return {
    volumeM3,
    comfort,
    frostC: safety.frostC,
    outdoorPm25Limit: safety.outdoorPm25,
    serviceLock,
    airsAfterHours,
    window:
      window &&
      (window.driver === 'manual'
        ? MANUAL_WINDOW
        : {
            isManual: false,
            maxOpening: window.maxOpening,
            rainGap: window.rainGap,
            nightCooling: window.nightCooling,
          }),
    fan: fan && { airPerHour: fan.airflowM3PerHour / volumeM3, heatRecovery: fan.heatRecovery },
    hasHeating: heating !== undefined,
  };
}
