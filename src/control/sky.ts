import { getPosition } from 'suncalc';
import { clamp } from '../common/numbers.ts';
import { MINUTE_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';

export interface Location {
  latitude: number;
  longitude: number;
}

export interface SunPosition {
  /** It is counted clockwise from north. */
  azimuthDegrees: number;
  elevationDegrees: number;
}

interface Slot extends SunPosition {
  index: number;
  sinElevation: number;
  cosElevation: number;
  clearSkyWattsPerM2: number;
}

const RADIANS_PER_DEGREE = Math.PI / 180;
const SLOT_MS = 10 * MINUTE_MS;
/** The cache holds three and a half days, which is more than any plan. */
const SLOTS_KEPT = 512;
const SOLAR_CONSTANT_WATTS_PER_M2 = 1361;
const GROUND_REFLECTANCE = 0.2;
/** Below about 4°, dividing by the sun's height would turn a small error into a blinding beam. */
const MIN_SIN_ELEVATION = 0.065;
const MAX_BEAM_WATTS_PER_M2 = 1000;
/** Most heated buildings of each hemisphere lie near these. */
const DEFAULT_NORTHERN_LATITUDE = 48;
const DEFAULT_SOUTHERN_LATITUDE = -35;
const MINUTES_PER_DEGREE = 4;

/** Says where the sun stands over a site, and how much of its light falls on a wall. */
export class Sky {
  private readonly slots: (Slot | undefined)[] = new Array(SLOTS_KEPT).fill(undefined);

  /** With no `location`, the time zone gives a rough one. */
  constructor(
    private location: Location | undefined,
    private readonly zone: Zone,
  ) {}

  /** The position is that of the middle of the ten minutes in which `wallMs` falls. */
  sunAt(wallMs: number): SunPosition {
    return this.slotAt(wallMs);
  }

  /** Gives the sun on the horizontal under a cloudless sky, by Haurwitz's model. */
  clearSkyWattsPerM2(wallMs: number): number {
    return this.slotAt(wallMs).clearSkyWattsPerM2;
  }

  /** Adds the beam, half of an even sky, and what the ground reflects. With no facing, it is the mean over all walls. */
  onWallWattsPerM2(wallMs: number, horizontalWattsPerM2: number, facingDegrees: number | undefined): number {
    const { azimuthDegrees, sinElevation, cosElevation } = this.slotAt(wallMs);
    const global = Math.max(0, horizontalWattsPerM2);
    const height = Math.max(sinElevation, MIN_SIN_ELEVATION);
    const directShare = 1 - diffuseShareAt(global / (SOLAR_CONSTANT_WATTS_PER_M2 * height));
    const beam = sinElevation > 0 ? Math.min((global * directShare) / height, MAX_BEAM_WATTS_PER_M2) : 0;
    const diffuse = global - beam * sinElevation;
    const exposure =
      facingDegrees === undefined
        ? 1 / Math.PI
        : Math.max(0, Math.cos((azimuthDegrees - facingDegrees) * RADIANS_PER_DEGREE));
    return beam * cosElevation * exposure + (diffuse + global * GROUND_REFLECTANCE) / 2;
  }

  private slotAt(wallMs: number): Slot {
    const index = Math.floor(wallMs / SLOT_MS);
    const place = index & (SLOTS_KEPT - 1);
    const kept = this.slots[place];
    if (kept?.index === index) return kept;
    this.location ??= roughLocationOf(this.zone, wallMs);
    const { latitude, longitude } = this.location;
    const { azimuth, altitude } = getPosition(new Date((index + 0.5) * SLOT_MS), latitude, longitude);
    const sinElevation = Math.sin(altitude * RADIANS_PER_DEGREE);
    const slot = {
      azimuthDegrees: azimuth,
      elevationDegrees: altitude,
      index,
      sinElevation,
      cosElevation: Math.cos(altitude * RADIANS_PER_DEGREE),
      clearSkyWattsPerM2: sinElevation > 0 ? 1098 * sinElevation * Math.exp(-0.059 / sinElevation) : 0,
    };
    this.slots[place] = slot;
    return slot;
  }
}

/** This is the correlation of Erbs, Klein and Duffie (1982). */
function diffuseShareAt(clearness: number): number {
  const k = clamp(clearness, 0, 1);
  if (k <= 0.22) return 1 - 0.09 * k;
  return k > 0.8 ? 0.165 : 0.9511 + k * (-0.1604 + k * (4.388 + k * (-16.638 + k * 12.336)));
}

function roughLocationOf(zone: Zone, wallMs: number): Location {
  return {
    latitude: zone.isSouthern ? DEFAULT_SOUTHERN_LATITUDE : DEFAULT_NORTHERN_LATITUDE,
    longitude: zone.standardOffsetMs(wallMs) / MINUTE_MS / MINUTES_PER_DEGREE,
  };
}
