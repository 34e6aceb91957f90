import { type LevelOutput, virtualLevel } from '../actuators/level-output.ts';
import {
  closeSecondsOf,
  type DrivenWindowOptions,
  isSingleRelay,
  type OutputOptions,
} from '../actuators/options.ts';
import { type Relay, virtualRelay } from '../actuators/relay.ts';
import { type AirUnitRole, type RelayName, type Role, roleWith } from '../actuators/roles.ts';
import { clamp } from '../common/numbers.ts';
import type { RoomOptions } from '../config/site.ts';
import type { Timetable } from '../control/timetable.ts';
import type { Air } from '../drivers/emulation.ts';
import { type Clock, HOUR_MS, SECOND_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import type { RoomDesign } from './room-design.ts';
import { MAX_STEP_SECONDS, RoomModel } from './room-model.ts';
import { noScores, scoreStep } from './scores.ts';
import type { WeatherYear } from './weather.ts';

export interface SimulatedRoomParts {
  options: RoomOptions;
  design: RoomDesign;
  timetable: Timetable;
  weather: WeatherYear;
  zone: Zone;
  clock: Clock;
}

/** Where a window really is, and where its motor is taking it. */
interface Sash {
  options: DrivenWindowOptions;
  opening: number;
  heading: number | undefined;
}

/** A room model with relays and people. It catches up with the clock whenever it is looked at or switched. */
export class SimulatedRoom {
  readonly scores = noScores();
  private readonly model: RoomModel;
  private readonly sashes: Sash[] = [];
  /** A window has a level here only if it is moved by hand. */
  private readonly levels: Partial<Record<Role | AirUnitRole, number>> = { window: 0, heating: 0, fan: 0 };
  private modelMs: number;

  constructor(private readonly parts: SimulatedRoomParts) {
    this.model = new RoomModel(parts.design.physics, parts.options.comfort.heatToC);
    this.modelMs = parts.clock.monotonicMs();
  }

  relay(name: RelayName, options: OutputOptions): Relay {
    const role = roleWith('relays', name);
    const sash = role === 'window' ? this.sashOf(options as DrivenWindowOptions) : undefined;
    const shutsUnpowered = sash !== undefined && isSingleRelay(sash.options);
    return virtualRelay((on) => {
      this.catchUp();
      if (sash) sash.heading = on || shutsUnpowered ? Number(on && name === 'open') : undefined;
      else this.levels[role] = Number(on);
    });
  }

  level(role: Role, options: OutputOptions): LevelOutput {
    const sash = role === 'window' ? this.sashOf(options as DrivenWindowOptions) : undefined;
    return virtualLevel((level) => {
      this.catchUp();
      if (sash) sash.heading = level;
      else this.levels[role] = level;
    });
  }

  setAirUnit(role: AirUnitRole, level: number): void {
    this.catchUp();
    this.levels[role] = level;
  }

  /** Returns the air as a chip senses it. Its last digit varies, since CO2 that stood still for hours would pass for a fault. */
  air(): Air {
    this.catchUp();
    const { co2Ppm, temperatureC, humidityPercent } = this.model;
    const jitterPpm = Math.floor(this.modelMs / HOUR_MS) % 2;
    return { co2Ppm: co2Ppm + jitterPpm, temperatureC, humidityPercent };
  }

  /** The people in a room with a manual window do as they are told, at once. */
  followAdvice(opening: number): void {
    if (this.parts.options.window?.driver !== 'manual') return;
    this.catchUp();
    this.levels.window = opening;
  }

  catchUp(): void {
    const { clock, options, design, timetable, weather, zone } = this.parts;
    const { levels, model } = this;
    const nowMs = clock.monotonicMs();
    while (this.modelMs < nowMs) {
      const stepMs = Math.min(nowMs - this.modelMs, MAX_STEP_SECONDS * SECOND_MS);
      const seconds = stepMs / SECOND_MS;
      const midStepWallMs = clock.wallMs() - (nowMs - this.modelMs) + stepMs / 2;
      const drivers = {
        opening: this.moveSashes(seconds),
        heat: levels.heating ?? 0,
        fan: levels.fan ?? 0,
        people: timetable.isInUse(midStepWallMs) ? design.peopleAt(zone.minuteOfDay(midStepWallMs)) : 0,
        weather: weather.at(zone.localMs(midStepWallMs)),
      };
      model.step(seconds, drivers);
      scoreStep(this.scores, options.comfort, model, drivers, seconds);
      this.modelMs += stepMs;
    }
  }

  private sashOf(options: DrivenWindowOptions): Sash {
    const known = this.sashes.find((sash) => sash.options.name === options.name);
    const sash = Object.assign(known ?? { opening: 0 }, { options, heading: undefined });
    if (!known) this.sashes.push(sash);
    return sash;
  }

  /** Returns the room's opening, to which each window adds an equal share. */
  private moveSashes(seconds: number): number {
    let opening = this.levels.window ?? 0;
    for (const sash of this.sashes) {
      const { options, heading = sash.opening } = sash;
      const maxTravel = seconds / (heading < sash.opening ? closeSecondsOf(options) : options.travelSeconds);
      sash.opening = clamp(heading, sash.opening - maxTravel, sash.opening + maxTravel);
      opening += sash.opening / this.sashes.length;
    }
    return opening;
  }
}
