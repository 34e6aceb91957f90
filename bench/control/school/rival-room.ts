import { clamp } from '../../../src/common/numbers.ts';
import { PulsedPi, RELAY_MINIMUM_MINUTES } from '../baselines.ts';
import { DAY_MINUTES } from '../occupancy.ts';
import type { RoomBrief } from './building.ts';
import type { PlantRoom, RoomOutputs } from './plant.ts';
import type { RivalTuning } from './rival-settings.ts';

const WIND_MEAN_MINUTES = 10;
const SUN_MEAN_MINUTES = 5;

/** What the rival makes of the weather station. */
export interface Outdoors {
  temperatureC: number;
  meanC: number;
  isSummer: boolean;
  windMetresPerSecond: number;
  isGale: boolean;
  isRaining: boolean;
}

/** The rival's control of one room. It has the room's brief and readings, and sun and wind sensors on its wall. */
export class RivalRoom {
  readonly outputs: RoomOutputs = { window: 0, heating: 0, shade: 0 };
  readonly brief: RoomBrief;
  co2Ppm = 420;
  temperatureC = 20;
  isInUse = false;
  isNightCooling = false;
  private readonly heating: PulsedPi;
  private readonly rainOpening: number;
  private readonly laterPpm: number;
  private minutesUntilUse = 0;
  private minutesLeft = 0;
  private onWallMetresPerSecond = 0;
  private sunWattsPerM2 = 0;
  private level = 0;
  private scaledOpening = 0;
  private isWet = false;
  private isRelieved = false;
  private isCoolerOutside = false;
  private isPreheating = false;
  private shutUntilMinute = 0;
  private shadeUntilMinute = 0;
  private movedAtMinute = -DAY_MINUTES;
  private switchedAtMinute = -DAY_MINUTES;

  constructor(
    private readonly plant: PlantRoom,
    private readonly tuning: RivalTuning,
  ) {
    this.brief = plant.room.brief;
    this.heating = new PulsedPi(tuning);
    const { windowKind, use } = this.brief;
    const hung = { 'top-hung': tuning.rainTopHung, 'bottom-hung': tuning.rainBottomHung };
    this.rainOpening = windowKind in hung ? hung[windowKind as keyof typeof hung] : tuning.rainOther;
    this.laterPpm = use === 'office' ? tuning.officeLaterPpm : 0;
  }

  step(minute: number, outdoors: Outdoors): void {
    this.read(minute, outdoors);
    this.planNightCooling(outdoors);
    this.moveWindow(minute, outdoors);
    if (this.brief.hasShade) this.moveShade(minute, outdoors);
    this.switchHeating(minute, outdoors);
  }

  private read(minute: number, outdoors: Outdoors): void {
    const { sensor, room, isComplaining } = this.plant;
    this.co2Ppm = sensor.co2At(minute) ?? this.co2Ppm;
    this.temperatureC = sensor.temperatureAt(minute) ?? this.temperatureC;
    const onWall = outdoors.windMetresPerSecond * (room.wall.windward[minute] ?? 0);
    this.onWallMetresPerSecond += (onWall - this.onWallMetresPerSecond) / WIND_MEAN_MINUTES;
    this.sunWattsPerM2 += ((room.wall.sunWattsPerM2[minute] ?? 0) - this.sunWattsPerM2) / SUN_MEAN_MINUTES;
    if (isComplaining) this.shutUntilMinute = minute + room.draught.shutMinutes;

    const { fromMinute, toMinute } = this.brief.timetable;
    const minuteOfDay = minute % DAY_MINUTES;
    const day = ((minute - minuteOfDay) / DAY_MINUTES + Number(minuteOfDay >= toMinute)) % 7;
    const daysAhead = Number(minuteOfDay >= toMinute) + (day >= 5 ? 7 - day : 0);
    this.minutesUntilUse = Math.max(0, daysAhead * DAY_MINUTES + fromMinute - minuteOfDay);
    this.minutesLeft = toMinute - minuteOfDay;
    this.isInUse = this.minutesUntilUse === 0;
  }

  private planNightCooling({ temperatureC, meanC }: Outdoors): void {
    const { tuning } = this;
    const toStart = Number(!this.isNightCooling);
    this.isNightCooling =
      !this.isInUse &&
      meanC > tuning.nightSummerFromC + 0.5 * toStart &&
      this.minutesUntilUse < tuning.nightLeadMinutes &&
      this.temperatureC >
        this.brief.comfort.heatToC + tuning.nightStopK + tuning.nightHysteresisK * toStart &&
      this.temperatureC - temperatureC > tuning.nightMarginK * toStart;
  }

  private moveWindow(minute: number, outdoors: Outdoors): void {
    const { outputs, tuning } = this;
    if (!this.isInUse) this.level = 0;
    else if (minute - this.movedAtMinute >= tuning.dwellMinutes) {
      const level = this.levelFor(outdoors);
      // The scale is taken only when the level changes, so that the weather alone never costs a move.
      if (level !== this.level) {
        this.level = level;
        this.scaledOpening = level ** tuning.curve * this.scaleFor(outdoors);
        this.movedAtMinute = minute;
      }
    }
    const nightOpening = this.isNightCooling ? this.brief.nightCooling : 0;
    const wanted = Math.min(this.level > 0 ? this.scaledOpening : nightOpening, this.rainLimit(outdoors));
    outputs.window = outdoors.isGale || minute < this.shutUntilMinute ? 0 : wanted;
  }

  private levelFor({ temperatureC, isSummer }: Outdoors): number {
    const { tuning } = this;
    const { comfort, hasUnit } = this.brief;
    const aheadPpm = isSummer ? tuning.summerUnitAheadPpm : tuning.unitAheadPpm;
    const overPpm = this.co2Ppm - comfort.co2Ppm - tuning.startPpm - this.laterPpm - (hasUnit ? aheadPpm : 0);
    this.isCoolerOutside =
      this.temperatureC - temperatureC > tuning.coolMarginK + (this.isCoolerOutside ? -0.5 : 0.5);
    const coolFromC = comfort.coolAboveC + (isSummer ? tuning.summerCoolFromK : tuning.coolFromK);
    const overK = this.isCoolerOutside ? this.temperatureC - coolFromC : Number.NEGATIVE_INFINITY;
    return clamp(
      this.level,
      this.stepAt(overPpm, overK),
      this.stepAt(overPpm + tuning.hysteresisPpm, overK + tuning.coolHysteresisK),
    );
  }

  private stepAt(overPpm: number, overK: number): number {
    const { bandPpm, coolBandK } = this.tuning;
    const steps = Math.round(this.tuning.steps);
    return Math.ceil(steps * clamp(Math.max(overPpm / bandPpm, overK / coolBandK), 0, 1)) / steps;
  }

  private scaleFor({ temperatureC, isSummer }: Outdoors): number {
    const { tuning, onWallMetresPerSecond: wind } = this;
    const forCold = clamp(1 - tuning.coldScalePerK * (tuning.coldFromC - temperatureC), 0.1, 1);
    // Wind is welcome in a room that is too hot.
    if (this.temperatureC > this.brief.comfort.coolAboveC) return forCold;
    const { use, hasUnit } = this.brief;
    const forRoom = isSummer
      ? 1
      : (use === 'office' ? tuning.officeScale : 1) * (hasUnit ? tuning.unitRoomScale : 1);
    const forWind = 1 / (1 + (wind > 0 ? tuning.windwardScale : -tuning.leewardScale) * wind);
    return Math.min(1, forCold * forRoom * forWind);
  }

  /** A wall that has been wet, and a room that has been stale, count as such until the rain ends. That spares moves. */
  private rainLimit({ isRaining }: Outdoors): number {
    const { tuning } = this;
    this.isWet = isRaining && (this.isWet || this.onWallMetresPerSecond > tuning.shelteredMetresPerSecond);
    this.isRelieved =
      isRaining &&
      this.isInUse &&
      (this.isRelieved || this.co2Ppm > this.brief.comfort.co2Ppm + tuning.rainReliefPpm);
    if (!isRaining) return 1;
    const opening = this.isWet ? this.rainOpening : Math.max(this.rainOpening, tuning.rainSheltered);
    if (!this.isInUse) return this.isWet ? 0 : opening;
    return this.isRelieved ? opening + tuning.rainRelief : opening;
  }

  private moveShade(minute: number, { isSummer, isGale }: Outdoors): void {
    const { tuning, outputs } = this;
    const isDown = outputs.shade === 1;
    const usualFromK = isSummer ? tuning.summerShadeFromK : tuning.shadeFromK;
    const fromK = isSummer && !this.isInUse ? tuning.emptyShadeFromK : usualFromK;
    const fromWattsPerM2 = this.isInUse ? tuning.shadeWattsPerM2 : tuning.emptyShadeWattsPerM2;
    const isSunny = this.sunWattsPerM2 > fromWattsPerM2 * (isDown ? tuning.shadeReleaseShare : 1);
    const isWarm =
      this.temperatureC > this.brief.comfort.coolAboveC + fromK - (isDown ? tuning.shadeHysteresisK : 0);
    if (isSunny && isWarm) this.shadeUntilMinute = minute + 1 + tuning.shadeDelayMinutes;
    // In an empty room in summer, a blind that is down bothers nobody, and raising it costs a move.
    const staysDown = isDown && isSummer && !this.isInUse;
    outputs.shade = Number(!isGale && (staysDown || minute < this.shadeUntilMinute));
  }

  private switchHeating(minute: number, { isSummer }: Outdoors): void {
    const { tuning, outputs } = this;
    const { heatToC, setbackC } = this.brief.comfort;
    const comfortC = heatToC + tuning.setPointOffsetK;
    const leadMinutes =
      (tuning.preheatMinutes + tuning.preheatMinutesPerK * Math.max(0, comfortC - this.temperatureC)) *
      (isSummer ? tuning.summerPreheatShare : 1);
    this.isPreheating =
      !this.isInUse && !this.isNightCooling && (this.isPreheating || this.minutesUntilUse < leadMinutes);
    const isWanted = this.isPreheating || (this.isInUse && this.minutesLeft > tuning.earlyStopMinutes);
    const minutesAsItIs = minute - this.switchedAtMinute;
    const errorK = (isWanted ? comfortC : setbackC) - this.temperatureC;
    const heating = Number(this.heating.wantsHeat(errorK, outputs.heating === 1, minutesAsItIs));
    if (heating !== outputs.heating && minutesAsItIs >= RELAY_MINIMUM_MINUTES) {
      outputs.heating = heating;
      this.switchedAtMinute = minute;
    }
  }
}
