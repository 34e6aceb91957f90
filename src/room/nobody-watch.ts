import { approach } from '../control/learning/thermal-model.ts';
import { Plateau } from './plateau.ts';
import type { Activity } from './reading-check.ts';

/** No noise takes a reading this far, and people soon do. */
const BAND_PPM = 100;
const MAX_EMPTY_PPM = 650;
/** A reading that air cannot have brought about is suspect if it then stays, and stuck if use does not move it. */
const SUSPECT_HOURS = 0.5;
const DEAF_USE_HOURS = 3;
/** A class adds this much water to a shut room within the hour, while weather and sun take many hours. */
const BREATH_GRAMS_PER_M3 = 2;
const VAPOUR_MEAN_HOURS = 1;
/** A day counts once it has had this much use, and use after so long a pause is another day's. */
const DAY_OF_USE_HOURS = 1;
const NIGHT_HOURS = 8;
/** Nothing tells a closed room from a sensor that died quietly, and a week's holiday should raise no alarm. */
const MAX_EMPTY_DAYS = 5;

/** What outlives a restart. */
export type NobodySigns = [isBelied: boolean, emptyDays: number, dayUseHours: number, unusedHours: number];

/** Watches CO2 that shows nobody, with a working sensor's noise, for other signs that it is not the air's. */
export class NobodyWatch {
  /** These are the timetabled days in a row on which the reading has stayed low and level. */
  private emptyDays = 0;
  private readonly level = new Plateau(BAND_PPM);
  private isLow = false;
  /** The reading came to its level by a drop that air cannot make, or stayed there while people breathed. */
  private isBelied = false;
  private meanVapour: number | undefined;
  private dayUseHours = 0;
  private unusedHours = 0;

  get isSuspect(): boolean {
    return this.isBelied && this.level.hours >= SUSPECT_HOURS;
  }

  get isDeaf(): boolean {
    return this.isBelied && this.level.useHours >= DEAF_USE_HOURS;
  }

  get isLongEmpty(): boolean {
    return this.emptyDays > MAX_EMPTY_DAYS;
  }

  get signs(): NobodySigns {
    return [this.isBelied, this.emptyDays, this.dayUseHours, this.unusedHours];
  }

  restore(ppm: number, signs?: NobodySigns): void {
    this.hear(ppm, false);
    if (signs) [this.isBelied, this.emptyDays, this.dayUseHours, this.unusedHours] = signs;
  }

  /** Returns whether the reading left its level. */
  hear(ppm: number, hasDropped: boolean): boolean {
    if (!this.level.hear(ppm)) return false;
    this.isBelied = hasDropped;
    this.isLow = ppm < MAX_EMPTY_PPM;
    this.emptyDays = 0;
    this.dayUseHours = 0;
    this.meanVapour = undefined;
    return true;
  }

  assess(activity: Activity): void {
    const { hours, hasTimetable, isInUse } = activity;
    this.level.lengthen(hours, isInUse);
    if (!hasTimetable || !this.isLow) return;
    this.followVapour(activity);
    this.unusedHours = isInUse ? 0 : this.unusedHours + hours;
    if (this.unusedHours >= NIGHT_HOURS) this.dayUseHours = 0;
    if (!isInUse || this.dayUseHours >= DAY_OF_USE_HOURS) return;
    this.dayUseHours += hours;
    if (this.dayUseHours >= DAY_OF_USE_HOURS) this.emptyDays += 1;
  }

  /** A window or a fan may let damp air in, so only a shut room counts. */
  private followVapour({ hours, isInUse, opening, isFanOn, vapourGramsPerM3: vapour }: Activity): void {
    if (vapour === undefined || opening > 0 || isFanOn) {
      this.meanVapour = undefined;
      return;
    }
    const mean = this.meanVapour ?? vapour;
    if (isInUse && vapour - mean >= BREATH_GRAMS_PER_M3) this.isBelied = true;
    this.meanVapour = mean + (vapour - mean) * approach(hours, VAPOUR_MEAN_HOURS);
  }
}
