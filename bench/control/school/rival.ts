import { clamp } from '../../../src/common/numbers.ts';
import { DAY_MINUTES } from '../occupancy.ts';
import { search } from '../search.ts';
import type { School } from './building.ts';
import { type OutdoorReadings, type SchoolOutputs, SchoolPlant, type SchoolWatcher } from './plant.ts';
import { type Outdoors, RivalRoom } from './rival-room.ts';
import { RIVAL_RANGES, type RivalTuning } from './rival-settings.ts';
import { type SchoolScores, schoolCost, sumSchoolScores } from './scores.ts';

/** The same duty as Casement has by default. */
const WIND_LIMIT_METRES_PER_SECOND = 10;
const WIND_HOLD_MINUTES = 10;
const OUTDOOR_MEAN_MINUTES = 2 * DAY_MINUTES;
const UNIT_COOL_BAND_K = 2;
const BYPASS_HYSTERESIS_K = 0.7;

/** A commercial-style building system: rules with settings, and no model of any room. */
class Rival {
  private readonly rooms: RivalRoom[];
  private readonly unitRooms: RivalRoom[];
  private readonly outputs: SchoolOutputs;
  private readonly outdoors: Outdoors = {
    temperatureC: 0,
    meanC: 0,
    isSummer: false,
    windMetresPerSecond: 0,
    isGale: false,
    isRaining: false,
  };
  private galeUntilMinute = 0;
  private rainUntilMinute = 0;

  constructor(
    plant: SchoolPlant,
    private readonly tuning: RivalTuning,
  ) {
    this.rooms = plant.rooms.map((room) => new RivalRoom(room, tuning));
    this.unitRooms = this.rooms.filter(({ brief }) => brief.hasUnit);
    this.outputs = { rooms: this.rooms.map(({ outputs }) => outputs), unit: { speed: 0, bypass: false } };
  }

  step(minute: number, { temperature, wind, rain }: OutdoorReadings): SchoolOutputs {
    const { outdoors, tuning } = this;
    if (wind > WIND_LIMIT_METRES_PER_SECOND) this.galeUntilMinute = minute + 1 + WIND_HOLD_MINUTES;
    if (rain) this.rainUntilMinute = minute + 1 + tuning.rainHoldMinutes;
    outdoors.temperatureC = temperature;
    outdoors.meanC += (temperature - outdoors.meanC) / Math.min(minute + 1, OUTDOOR_MEAN_MINUTES);
    outdoors.isSummer = outdoors.meanC > tuning.summerFromC;
    outdoors.windMetresPerSecond = wind;
    outdoors.isGale = minute < this.galeUntilMinute;
    outdoors.isRaining = minute < this.rainUntilMinute;
    for (const room of this.rooms) room.step(minute, outdoors);
    this.driveUnit();
    return this.outputs;
  }

  /** The room that asks for most sets the speed, and the coolest has the say over the bypass. */
  private driveUnit(): void {
    const { tuning } = this;
    const { unit } = this.outputs;
    const { temperatureC: outdoorC, isSummer, isGale, isRaining } = this.outdoors;
    const maxSpeed = isSummer && !isGale && !isRaining ? tuning.summerUnitMaxSpeed : tuning.unitMaxSpeed;
    let speed = 0;
    let extractC = 0;
    let spareK = Number.POSITIVE_INFINITY;
    let nightRooms = 0;
    for (const { brief, co2Ppm, temperatureC, isInUse, isNightCooling } of this.unitRooms) {
      extractC += temperatureC / this.unitRooms.length;
      spareK = Math.min(spareK, temperatureC - brief.comfort.heatToC);
      nightRooms += Number(isNightCooling && temperatureC - outdoorC > tuning.unitCoolMarginK);
      if (!isInUse) continue;
      const stale = (co2Ppm - brief.comfort.co2Ppm - tuning.unitStartPpm) / tuning.unitBandPpm;
      speed = Math.max(speed, clamp(stale, tuning.unitMinSpeed, maxSpeed));
      if (!unit.bypass || temperatureC - outdoorC <= tuning.unitCoolMarginK) continue;
      const warm = (temperatureC - brief.comfort.coolAboveC - tuning.unitCoolFromK) / UNIT_COOL_BAND_K;
      speed = Math.max(speed, tuning.unitCoolSpeed * Math.min(1, warm));
    }
    const isNightCooling = 2 * nightRooms > this.unitRooms.length;
    const bypassFromK =
      (isSummer ? tuning.summerBypassFromK : tuning.bypassFromK) - (unit.bypass ? BYPASS_HYSTERESIS_K : 0);
    // On a day that is hotter than the rooms, recovery keeps the heat out.
    unit.bypass = outdoorC < extractC && (isNightCooling || spareK > bypassFromK);
    unit.speed = isNightCooling ? Math.max(speed, tuning.nightSpeed) : speed;
  }
}

export function runRival(school: School, tuning: RivalTuning, watch?: SchoolWatcher): SchoolScores[] {
  const plant = new SchoolPlant(school);
  const rival = new Rival(plant, tuning);
  while (!plant.isOver) {
    const outputs = rival.step(plant.minute, plant.readOutdoor());
    watch?.(plant, outputs);
    plant.step(outputs);
  }
  return plant.scores;
}

/** Finds the one set of the rival's settings with the least cost over all schools. */
export async function tuneRival(
  schools: School[],
  incumbent: RivalTuning,
  report: (cost: number) => void,
): Promise<RivalTuning> {
  const { values } = await search({
    ranges: RIVAL_RANGES,
    start: incumbent,
    costOf: (tuning) =>
      schoolCost(sumSchoolScores(schools.flatMap((school) => runRival(school, tuning as RivalTuning)))),
    budget: Number.POSITIVE_INFINITY,
    maxGenerations: 0,
    report,
  });
  return values as RivalTuning;
}
