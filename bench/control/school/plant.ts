import { AIR_JOULES_PER_M3_K, type ModelInputs, RoomModel } from '../../../src/simulation/room-model.ts';
import { LEARNING_MINUTES } from '../scenario.ts';
import { RoomSensor } from '../sensor.ts';
import { SCHOOL_MINUTES, type School, type SchoolRoom, UNIT_ROOMS, WINDOW_KINDS } from './building.ts';
import { noSchoolScores, type SchoolScores } from './scores.ts';

/** Air that is warmer than this is a breeze, and no draught. */
const MAX_DRAUGHT_C = 15;
/** The share of its recovery that a unit keeps through a leaking bypass. */
const BYPASS_LEAK = 0.1;
/** The share of full power that running fans draw at any speed. The rest grows as its cube. */
const FAN_IDLE_SHARE = 0.06;
const ELECTRICITY_FACTOR = 2;

export interface RoomOutputs {
  window: number;
  heating: number;
  shade: number;
}

export interface SchoolOutputs {
  rooms: RoomOutputs[];
  unit: { speed: number; bypass: boolean };
}

/** What the weather station on the roof gives. */
export interface OutdoorReadings {
  temperature: number;
  wind: number;
  windDirection: number;
  sun: number;
  rain: boolean;
}

/** Sees each minute before it is played, with Casement's reason for each room. */
export type SchoolWatcher = (plant: SchoolPlant, outputs: SchoolOutputs, reasons?: string[]) => void;

/** One room of a school that is being played. */
export class PlantRoom {
  readonly scores = noSchoolScores();
  readonly model: RoomModel;
  readonly sensor: RoomSensor;
  /** People ask at this minute for the window to be shut, for `draught.shutMinutes`. */
  isComplaining = false;
  private draughtMinutes = 0;
  private window = 0;
  private shade = 0;
  private readonly inputs: ModelInputs = {
    opening: 0,
    heat: 0,
    fan: 0,
    people: 0,
    weather: { temperatureC: 0, windMetresPerSecond: 0, sunWattsPerM2: 0, isRaining: false },
  };

  constructor(
    readonly room: SchoolRoom,
    private readonly school: School,
  ) {
    const fanM3PerSecond = room.brief.hasUnit ? school.unit.m3PerSecond / UNIT_ROOMS : 0;
    this.model = new RoomModel({ ...room.physics, fanM3PerSecond }, room.brief.comfort.heatToC);
    this.sensor = new RoomSensor(room.sensors, room.noise, this.model);
  }

  /** Takes its share of the unit's air. That is warmed by all the unit's rooms, and by the supply fan. */
  supply(minute: number, speed: number, recovery: number, extractC: number, fanWatts: number): void {
    const { model, scores } = this;
    const { physics } = model;
    this.inputs.fan = speed;
    physics.fanHeatRecovery = recovery;
    const wattsPerK = speed * physics.fanM3PerSecond * AIR_JOULES_PER_M3_K;
    const gainWatts = wattsPerK * recovery * (extractC - model.temperatureC) + fanWatts / 2;
    model.temperatureC += (60 * gainWatts) / physics.airJoulesPerK;
    if (minute < LEARNING_MINUTES) return;
    scores.fanKwh += fanWatts / 60_000;
    scores.kwh += (ELECTRICITY_FACTOR * fanWatts) / 60_000;
  }

  step(minute: number, outputs: RoomOutputs): void {
    const { room, model, inputs } = this;
    const { sky } = this.school;
    model.physics.windowAreaM2 = room.physics.windowAreaM2 * (room.exposure[minute] ?? 1);
    model.physics.windEffect = room.windEffect[minute] ?? 1;
    inputs.opening = outputs.window;
    inputs.heat = outputs.heating;
    inputs.people = room.people[minute] ?? 0;
    inputs.weather.temperatureC = sky.temperatureC[minute] ?? 0;
    inputs.weather.windMetresPerSecond = sky.windMetresPerSecond[minute] ?? 0;
    inputs.weather.sunWattsPerM2 =
      (room.wall.sunWattsPerM2[minute] ?? 0) * (1 - room.shadeEffect * outputs.shade);
    model.step(60, inputs);
    this.sensor.follow();

    this.draughtMinutes = this.isDraughty() ? this.draughtMinutes + 1 : Math.max(0, this.draughtMinutes - 1);
    this.isComplaining = this.draughtMinutes >= room.draught.patienceMinutes;
    if (this.isComplaining) this.draughtMinutes = 0;
    if (minute >= LEARNING_MINUTES) this.score(minute, outputs);
    this.window = outputs.window;
    this.shade = outputs.shade;
  }

  private isDraughty(): boolean {
    const { model, room } = this;
    const { opening, people, weather } = this.inputs;
    if (opening === 0 || people === 0 || weather.temperatureC > MAX_DRAUGHT_C) return false;
    const m3PerSecond = model.airflowM3PerSecond(opening, weather) - model.airflowM3PerSecond(0, weather);
    const watts = m3PerSecond * AIR_JOULES_PER_M3_K * (model.temperatureC - weather.temperatureC);
    return watts > room.draught.wattsPerM2 * room.floorM2;
  }

  private score(minute: number, { window, heating, shade }: RoomOutputs): void {
    const { scores, model } = this;
    const { brief, physics, wall } = this.room;
    scores.kwh += (heating * physics.radiatorWatts) / 60_000;
    scores.moves += Number(window !== this.window) + Number(shade !== this.shade);
    scores.complaints += Number(this.isComplaining);
    const litresPerM2 = (wall.rainLitresPerM2Hour[minute] ?? 0) / 60;
    if (litresPerM2 > 0) {
      const openM2 = physics.windowAreaM2 * window ** physics.windowExponent;
      scores.rainLitres += litresPerM2 * openM2 * WINDOW_KINDS[brief.windowKind].rainShare;
    }
    if (this.inputs.people === 0) return;
    scores.ppmHours += Math.max(0, model.co2Ppm - brief.comfort.co2Ppm) / 60;
    scores.peakPpm = Math.max(scores.peakPpm, model.co2Ppm);
    scores.coldKelvinHours += Math.max(0, brief.comfort.heatToC - model.temperatureC) / 60;
    scores.hotKelvinHours += Math.max(0, model.temperatureC - brief.comfort.coolAboveC) / 60;
    scores.shadeHours += shade / 60;
  }
}

/** A school being played, one minute at a time. */
export class SchoolPlant {
  readonly rooms: PlantRoom[];
  minute = 0;
  private readonly unitRooms: PlantRoom[];

  constructor(readonly school: School) {
    this.rooms = school.rooms.map((room) => new PlantRoom(room, school));
    this.unitRooms = this.rooms.filter(({ room }) => room.brief.hasUnit);
  }

  get isOver(): boolean {
    return this.minute === SCHOOL_MINUTES;
  }

  get scores(): SchoolScores[] {
    return this.rooms.map(({ scores }) => scores);
  }

  readOutdoor(): OutdoorReadings {
    const { minute } = this;
    const { sky } = this.school;
    return {
      temperature: Math.round(10 * (sky.temperatureC[minute] ?? 0)) / 10,
      wind: Math.round(10 * (sky.windMetresPerSecond[minute] ?? 0)) / 10,
      windDirection: Math.round(sky.windFromDegrees[minute] ?? 0) % 360,
      sun: Math.round(sky.horizontalWattsPerM2[minute] ?? 0),
      // A rain sensor must first get wet.
      rain: minute > 0 && (sky.rainMmPerHour[minute - 1] ?? 0) > 0,
    };
  }

  step({ rooms, unit: { speed, bypass } }: SchoolOutputs): void {
    const { minute, unitRooms } = this;
    const { unit } = this.school;
    const fanWatts =
      speed > 0 ? unit.fullWatts * (FAN_IDLE_SHARE + (1 - FAN_IDLE_SHARE) * speed * speed * speed) : 0;
    const recovery = unit.heatRecovery * (bypass ? BYPASS_LEAK : 1);
    let extractC = 0;
    for (const { model } of unitRooms) extractC += model.temperatureC / UNIT_ROOMS;
    for (const room of unitRooms) room.supply(minute, speed, recovery, extractC, fanWatts / UNIT_ROOMS);
    for (let index = 0; index < rooms.length; index += 1)
      this.rooms[index]?.step(minute, rooms[index] as RoomOutputs);
    this.minute += 1;
  }
}
