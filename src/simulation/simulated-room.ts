import { isDeepStrictEqual } from 'node:util';
import { type LevelOutput, virtualLevel } from '../actuators/level-output.ts';
import {
  closeSecondsOf,
  type DrivenWindowOptions,
  isSingleRelay,
  type MotorOptions,
  type OutputOptions,
} from '../actuators/options.ts';
import { type Relay, virtualRelay } from '../actuators/relay.ts';
import {
  type AirUnitRole,
  type MotorRole,
  type RelayName,
  ROLES,
  type Role,
  roleWith,
} from '../actuators/roles.ts';
import { clamp } from '../common/numbers.ts';
import type { AirSupply } from '../config/air-unit-options.ts';
import type { RoomOptions } from '../config/site.ts';
import type { Comfort } from '../control/options.ts';
import type { Sky } from '../control/sky.ts';
import type { Timetable } from '../control/timetable.ts';
import type { Air } from '../drivers/emulation.ts';
import type { Cause } from '../reports/causes.ts';
import { type Clock, HOUR_MS, SECOND_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { Facade, type Placement, rainLitresPerM2Hour, windEffectOn } from './facade.ts';
import type { RoomDesign } from './room-design.ts';
import { MAX_STEP_SECONDS, RoomModel } from './room-model.ts';
import { noRoomScores, scorePresence, scoreStep } from './scores.ts';
import type { SiteWeather } from './weather.ts';

/** These are usual specific fan powers. A heat exchanger needs two fans, and more pressure. */
const PLAIN_FAN_KW_PER_M3_S = 0.5;
const RECOVERY_KW_PER_M3_S = 1.6;
const FAN_IDLE_SHARE = 0.06;

export interface SimulatedRoomParts {
  options: RoomOptions;
  design: RoomDesign;
  timetable: Timetable;
  weatherAt(wallMs: number): SiteWeather;
  sky: Sky;
  zone: Zone;
  clock: Clock;
}

/** Where a window or a shade really is, and where its motor is taking it. */
interface Motor {
  options: MotorOptions;
  position: number;
  heading: number | undefined;
}

/** A room model with relays and people. It catches up with the clock whenever it is looked at or switched. */
export class SimulatedRoom {
  readonly scores = noRoomScores();
  /** Time over the CO2 limit is put down to this. */
  cause: Cause | undefined;
  private comfort: Comfort;
  private supply: AirSupply | undefined;
  private readonly facade: Facade;
  private readonly model: RoomModel;
  private readonly motors: Record<MotorRole, Motor[]> = { window: [], shade: [] };
  private readonly manualWindow: { options: Placement; position: number } | undefined;
  private readonly levels: Partial<Record<Role | AirUnitRole, number>> = { heating: 0, fan: 0 };
  private readonly commanded = { opening: 0, shade: 0 };
  private modelMs: number;

  constructor(private readonly parts: SimulatedRoomParts) {
    this.model = new RoomModel({ ...parts.design.physics }, parts.options.comfort.heatToC);
    this.comfort = parts.options.comfort;
    this.facade = new Facade(parts.options, parts.sky);
    this.modelMs = parts.clock.monotonicMs();
    const { window } = parts.options;
    this.manualWindow = window?.driver === 'manual' ? { options: window, position: 0 } : undefined;
  }

  relay(name: RelayName, options: OutputOptions): Relay {
    const role = roleWith('relays', name);
    const motor = this.motorOf(role, options);
    const shutsUnpowered = role === 'window' && isSingleRelay(options as DrivenWindowOptions);
    return virtualRelay((on) => {
      this.catchUp();
      if (motor)
        motor.heading = on || shutsUnpowered ? Number(on && name === ROLES[role].relays[0]) : undefined;
      else this.levels[role] = Number(on);
    });
  }

  level(role: Role, options: OutputOptions): LevelOutput {
    const motor = this.motorOf(role, options);
    return virtualLevel((level) => {
      this.catchUp();
      if (motor) motor.heading = level;
      else this.levels[role] = level;
    });
  }

  setAirUnit(role: AirUnitRole, level: number, supply: AirSupply | undefined): void {
    this.catchUp();
    this.supply = supply;
    this.levels[role] = level;
  }

  /** Scores by these limits from now on. The time before is still judged by the old ones. */
  scoreBy(comfort: Comfort): void {
    if (comfort !== this.comfort && !isDeepStrictEqual(comfort, this.comfort)) this.catchUp();
    this.comfort = comfort;
  }

  /** This is the true level, when the room last caught up. */
  get co2Ppm(): number {
    return this.model.co2Ppm;
  }

  /** Returns the air as a chip senses it. Its last digit varies, since CO2 that stood still for hours would pass for a fault. */
  air(): Air {
    this.catchUp();
    const { co2Ppm, temperatureC, humidityPercent } = this.model;
    const jitterPpm = Math.floor(this.modelMs / HOUR_MS) % 2;
    return { co2Ppm: co2Ppm + jitterPpm, temperatureC, humidityPercent };
  }

  /** Counts each change of a commanded position as a move. */
  follow(opening: number, shade: number): void {
    const { commanded, scores } = this;
    if (opening !== commanded.opening) {
      this.moveByHand(opening);
      scores.windowMoves += 1;
    }
    if (shade !== commanded.shade) scores.shadeMoves += 1;
    commanded.opening = opening;
    commanded.shade = shade;
  }

  /** The people in a room with a manual window do as they are told, at once. */
  private moveByHand(opening: number): void {
    if (!this.manualWindow) return;
    this.catchUp();
    this.manualWindow.position = opening;
  }

  catchUp(): void {
    const { clock } = this.parts;
    const nowMs = clock.monotonicMs();
    while (this.modelMs < nowMs) {
      const stepMs = Math.min(nowMs - this.modelMs, MAX_STEP_SECONDS * SECOND_MS);
      this.step(stepMs / SECOND_MS, clock.wallMs() - (nowMs - this.modelMs) + stepMs / 2);
      this.modelMs += stepMs;
    }
  }

  private step(seconds: number, midWallMs: number): void {
    const { design, timetable, weatherAt, zone } = this.parts;
    const { model, scores, comfort } = this;
    const hours = seconds / 3600;
    const weather = weatherAt(midWallMs);
    for (const motor of this.motors.window) travel(motor, seconds);
    for (const motor of this.motors.shade) travel(motor, seconds);
    const shade = this.motors.shade[0]?.position ?? 0;
    const drivers = {
      opening: this.exposeWindows(weather, hours),
      heat: this.levels.heating ?? 0,
      fan: this.runFans(hours),
      people: timetable.isInUse(midWallMs) ? design.peopleAt(zone.minuteOfDay(midWallMs)) : 0,
      weather: {
        temperatureC: weather.temperatureC,
        windMetresPerSecond: weather.windMetresPerSecond,
        isRaining: weather.isRaining,
        sunWattsPerM2: this.facade.sunWattsPerM2(midWallMs, weather.sunWattsPerM2, shade),
      },
    };
    model.step(seconds, drivers);
    scoreStep(scores, comfort, model, drivers, seconds);
    if (drivers.people > 0) scorePresence(scores, comfort, model, { shade, cause: this.cause }, hours);
  }

  /** Sets the wind's effect, counts the rain let in, and returns the room's opening. Each window has an equal share. */
  private exposeWindows(weather: SiteWeather, hours: number): number {
    const { windowAreaM2, windowExponent, windEffect } = this.parts.design.physics;
    const windows = this.manualWindow ? [this.manualWindow] : this.motors.window;
    let opening = 0;
    let windyOpening = 0;
    for (const { options: window, position } of windows) {
      if (position === 0) continue;
      opening += position / windows.length;
      windyOpening += (position / windows.length) * windEffectOn(window, weather);
      const openM2 = (windowAreaM2 * position ** windowExponent) / windows.length;
      this.scores.rainLitres += openM2 * rainLitresPerM2Hour(window, weather) * hours;
    }
    if (opening > 0) this.model.physics.windEffect = (windEffect * windyOpening) / opening;
    return opening;
  }

  /** Makes the model's one fan of the room's own and its air unit, counts their electricity, and returns its speed. */
  private runFans(hours: number): number {
    const { levels, supply } = this;
    const own = this.parts.design.physics;
    const ownSpeed = levels.fan ?? 0;
    this.scores.fanKwh += fanKilowatts(own.fanM3PerSecond, own.fanHeatRecovery, ownSpeed) * hours;
    if (!supply) return ownSpeed;
    const { airflowM3PerHour, heatRecovery } = supply.unit;
    const unitSpeed = Math.max(levels.airUnit ?? 0, levels.boost ?? 0);
    const fullM3PerSecond = (supply.share * airflowM3PerHour) / 3600;
    this.scores.fanKwh += fanKilowatts(fullM3PerSecond, heatRecovery, unitSpeed) * hours;
    const [ownFlow, unitFlow] = [ownSpeed * own.fanM3PerSecond, unitSpeed * fullM3PerSecond];
    const recovered = ownFlow * own.fanHeatRecovery + (levels.bypass ? 0 : unitFlow * heatRecovery);
    this.model.physics.fanM3PerSecond = ownFlow + unitFlow;
    this.model.physics.fanHeatRecovery = recovered === 0 ? 0 : recovered / (ownFlow + unitFlow);
    return 1;
  }

  private motorOf(role: Role, output: OutputOptions): Motor | undefined {
    if (role !== 'window' && role !== 'shade') return undefined;
    const options = output as MotorOptions;
    const known = this.motors[role].find((motor) => motor.options.name === options.name);
    if (known) return Object.assign(known, { options, heading: undefined });
    const motor = { options, position: 0, heading: undefined };
    this.motors[role].push(motor);
    return motor;
  }
}

function travel(motor: Motor, seconds: number): void {
  const { options, position, heading = position } = motor;
  if (heading === position) return;
  const maxTravel = seconds / (heading < position ? closeSecondsOf(options) : options.travelSeconds);
  motor.position = clamp(heading, position - maxTravel, position + maxTravel);
}

/** A fan's power grows as the cube of its speed, above a little that it draws whenever it runs. */
function fanKilowatts(fullM3PerSecond: number, heatRecovery: number, speed: number): number {
  if (speed === 0) return 0;
  const fullKilowatts = fullM3PerSecond * (heatRecovery > 0 ? RECOVERY_KW_PER_M3_S : PLAIN_FAN_KW_PER_M3_S);
  return fullKilowatts * (FAN_IDLE_SHARE + (1 - FAN_IDLE_SHARE) * speed ** 3);
}
