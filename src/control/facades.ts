import { roundTo } from '../common/numbers.ts';
import { type Conditions, isHeldByWind, type PaneSettings, type RoomSettings } from './conditions.ts';
import { approach } from './learning/thermal-model.ts';

const RADIANS_PER_DEGREE = Math.PI / 180;
const WIND_MEAN_HOURS = 10 / 60;
/** The share of its open area that driving rain reaches. A sash that is hung from the top is its own roof. */
const RAIN_SHARES: Record<NonNullable<PaneSettings['kind']>, number> = {
  'top-hung': 0.25,
  'bottom-hung': 0.5,
  'side-hung': 0.85,
  sliding: 1,
  roof: 1,
};
/** The wind veers, so a wall that it only grazes gets some rain, and even a sheltered one gets a little. */
const VEER_COS = 0.2;
const EDDY_METRES_PER_SECOND = 0.05;
/** Rain falls into a roof window as it would be driven into a wall at this speed. */
const FALL_METRES_PER_SECOND = 4.5;
/** A window stays nearly shut once it is the first of these times as wet as the room's driest, and until the second. */
const WETTER_FACTORS = [3, 1.5] as const;
const WET_PANE_SHARE = 0.1;

/** How the wind and the rain meet a room's windows. */
export interface Facades {
  /** The wind's running mean, as the vector from which it comes. */
  windEast: number;
  windNorth: number;
  /** Each window's share of the room's opening. Absent: all have the whole of it. */
  paneShares: readonly number[] | undefined;
  isEveryPaneNeeded: boolean;
  /** The share of the room's window area that is in play. */
  areaShare: number;
  /** It is 1 when the wind blows straight at those windows, and -1 when they are in its lee. */
  windward: number;
  /** The speed at which rain is driven through the opening. It is absent if a facing or the wind's direction is unknown. */
  wetMetresPerSecond: number | undefined;
}

export const UNKNOWN_FACADES: Facades = {
  windEast: 0,
  windNorth: 0,
  paneShares: undefined,
  isEveryPaneNeeded: false,
  areaShare: 1,
  windward: 0,
  wetMetresPerSecond: undefined,
};

/** `needsEveryPane` says that the sheltered windows alone do not give people their air. */
export function followFacades(
  { window }: RoomSettings,
  { outdoor: { wind, windDirection }, hazards }: Conditions,
  hours: number,
  needsEveryPane: boolean,
  before: Facades,
): Facades {
  if (!window) return UNKNOWN_FACADES;
  const { panes } = window;
  const isFree = (pane: PaneSettings): boolean =>
    !isHeldByWind(pane, hazards) && !(hazards.rain && pane.rainGap === 0);
  if (wind === undefined || windDirection === undefined || !panes.every(hasKnownExposure)) {
    const areaShare = panes.length > 1 ? panes.filter(isFree).length / panes.length || 1 : 1;
    return areaShare === 1 ? UNKNOWN_FACADES : { ...UNKNOWN_FACADES, areaShare };
  }

  const weight = before.wetMetresPerSecond === undefined ? 1 : approach(hours, WIND_MEAN_HOURS);
  const windEast =
    before.windEast + weight * (wind * Math.sin(windDirection * RADIANS_PER_DEGREE) - before.windEast);
  const windNorth =
    before.windNorth + weight * (wind * Math.cos(windDirection * RADIANS_PER_DEGREE) - before.windNorth);
  const speed = Math.hypot(windEast, windNorth);
  const cosines = panes.map(({ facingDegrees = 0, kind }) => {
    const facing = facingDegrees * RADIANS_PER_DEGREE;
    return kind === 'roof' || speed === 0
      ? 0
      : (windEast * Math.sin(facing) + windNorth * Math.cos(facing)) / speed;
  });
  const wetness = panes.map((pane, index) => wetnessOf(pane, speed, cosines[index] ?? 0));
  const driest = Math.min(...wetness.filter((_, index) => isFree(panes[index] as PaneSettings)));
  const shares = panes.map((pane, index): number => {
    if (!hazards.rain || needsEveryPane) return 1;
    const wasWet = (before.paneShares?.[index] ?? 1) < 1;
    if ((wetness[index] ?? 0) <= driest * WETTER_FACTORS[wasWet ? 1 : 0]) return 1;
    return pane.isTwoState ? 0 : WET_PANE_SHARE;
  });

  const areas = panes.map((pane, index) => (isFree(pane) ? (shares[index] ?? 1) : 0));
  const area = areas.reduce((sum, each) => sum + each, 0);
  const meanOf = (values: number[]): number =>
    values.reduce((sum, value, index) => sum + value * (areas[index] ?? 0), 0) / (area || 1);
  return {
    windEast,
    windNorth,
    paneShares: shares.every((share) => share === 1) ? undefined : shares,
    isEveryPaneNeeded: needsEveryPane && hazards.rain,
    areaShare: roundTo(area / panes.length, 100) || 1,
    windward: meanOf(cosines),
    wetMetresPerSecond: meanOf(wetness),
  };
}

function hasKnownExposure({ facingDegrees, kind }: PaneSettings): boolean {
  return facingDegrees !== undefined || kind === 'roof';
}

function wetnessOf({ kind = 'sliding' }: PaneSettings, windMetresPerSecond: number, cos: number): number {
  if (kind === 'roof') return FALL_METRES_PER_SECOND;
  return (
    RAIN_SHARES[kind] *
    (EDDY_METRES_PER_SECOND + (windMetresPerSecond * Math.max(0, cos + VEER_COS)) / (1 + VEER_COS))
  );
}
