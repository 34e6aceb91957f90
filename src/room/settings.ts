import {
  can,
  type DrivenWindowOptions,
  isTwoState,
  type OptionsFor,
  reachableSpeed,
  takesSpeed,
} from '../actuators/options.ts';
import type { AirSupply } from '../config/air-unit-options.ts';
import { radiatorsOf } from '../config/room-options.ts';
import { type RoomOptions, windowsOf } from '../config/site.ts';
import type { FanSettings, PaneSettings, RoomSettings, WindowSettings } from '../control/conditions.ts';
import type { Safety } from '../control/options.ts';

/** Any slower, and a fan moves next to no air. */
const MIN_FAN_SPEED = 0.15;
const MAX_FAN_STEPS = 20;
const RELAY_SPEEDS = { minSpeed: 1, steps: 1 };
/** A shade covers the windows that face within this angle of it. */
const SAME_WALL_DEGREES = 45;

type AnyWindow = NonNullable<RoomOptions['window']> | DrivenWindowOptions;

/** The part of a room's options that the law may see. */
export function settingsOf(options: RoomOptions, safety: Safety, supply?: AirSupply): RoomSettings {
  const { volumeM3, comfort, airsAfterHours, window, shade } = options;
  const isManual = window?.driver === 'manual';
  const panes = (isManual ? [window] : windowsOf(options)).map((each) => paneOf(each, safety));
  return {
    volumeM3,
    comfort,
    frostC: safety.frostC,
    outdoorPm25Limit: safety.outdoorPm25,
    hasTimetable: options.schedule !== undefined,
    airsAfterHours,
    window: asOneWindow(panes, isManual),
    fan: asOneFan(options, supply),
    shade: shade && {
      facingDegrees: shade.facing,
      windLimitMetresPerSecond: shade.windMetresPerSecond ?? safety.windMetresPerSecond,
    },
    walls: wallsOf(panes, shade),
    hasHeating: radiatorsOf(options).length > 0,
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

/** A window's hard limit in rain, if it has one. Rain falls straight through a roof window. */
export function rainGapOf(window: AnyWindow): number | undefined {
  return window.rainGap ?? (window.kind === 'roof' ? 0 : undefined);
}

function paneOf(window: AnyWindow, safety: Safety): PaneSettings {
  const driven = window.driver === 'manual' ? undefined : (window as DrivenWindowOptions);
  return {
    kind: window.kind,
    facingDegrees: window.facing,
    windLimitMetresPerSecond: window.windMetresPerSecond ?? safety.windMetresPerSecond,
    maxOpening: driven?.maxOpening ?? 1,
    rainGap: rainGapOf(window),
    nightCooling: driven?.nightCooling ?? 0,
    isTwoState: driven !== undefined && isTwoState(driven),
  };
}

/** Each window keeps to its own widest opening and rain gap. At night, all keep to the strictest. */
function asOneWindow(panes: PaneSettings[], isManual: boolean): WindowSettings | undefined {
  if (panes.length === 0) return undefined;
  const rainGaps = panes.map(({ rainGap }) => rainGap);
  return {
    panes,
    isManual,
    isTwoState: panes.every(({ isTwoState }) => isTwoState),
    maxOpening: Math.max(...panes.map(({ maxOpening }) => maxOpening)),
    rainGap: rainGaps.every((gap) => gap !== undefined) ? Math.max(...rainGaps) : undefined,
    nightCooling: Math.min(...panes.map(({ nightCooling }) => nightCooling)),
  };
}

/** A room's own fan runs beside its air unit, at the speeds that the unit can take. */
function asOneFan({ fan, volumeM3 }: RoomOptions, supply: AirSupply | undefined): FanSettings | undefined {
  const ownPerHour = (fan?.airflowM3PerHour ?? 0) / volumeM3;
  if (!supply) {
    if (!fan) return undefined;
    const speeds = can(fan, 'level') ? speedsOf(fan) : RELAY_SPEEDS;
    return {
      airPerHour: ownPerHour,
      heatRecovery: fan.heatRecovery,
      ratedRecovery: fan.heatRecovery,
      ...speeds,
      hasBypass: false,
    };
  }
  const { unit, share } = supply;
  const unitPerHour = (unit.airflowM3PerHour * share) / volumeM3;
  const airPerHour = ownPerHour + unitPerHour;
  const heatRecovery = (ownPerHour * (fan?.heatRecovery ?? 0) + unitPerHour * unit.heatRecovery) / airPerHour;
  return {
    airPerHour,
    heatRecovery,
    ratedRecovery: heatRecovery,
    ...(takesSpeed(unit) ? speedsOf(unit) : RELAY_SPEEDS),
    hasBypass: unit.bypass !== undefined,
  };
}

function speedsOf(fan: OptionsFor<'fan' | 'airUnit'>): typeof RELAY_SPEEDS {
  const steps = 'fullValue' in fan ? Math.min(MAX_FAN_STEPS, fan.fullValue - fan.offValue) : MAX_FAN_STEPS;
  return { minSpeed: reachableSpeed(fan, MIN_FAN_SPEED), steps };
}

/** A shade with no facing of its own covers every window. */
function wallsOf(panes: PaneSettings[], shade: RoomOptions['shade']): RoomSettings['walls'] {
  const isUnderShade = (degrees: number | undefined): boolean =>
    shade?.facing === undefined ||
    degrees === undefined ||
    Math.abs(((degrees - shade.facing + 540) % 360) - 180) <= SAME_WALL_DEGREES;
  const facings = panes.map(({ facingDegrees }) => facingDegrees ?? shade?.facing);
  if (!facings.some(isUnderShade)) facings.push(shade?.facing);
  return [...new Set(facings)].map((facingDegrees) => ({
    facingDegrees,
    isShaded: shade !== undefined && isUnderShade(facingDegrees),
  }));
}
