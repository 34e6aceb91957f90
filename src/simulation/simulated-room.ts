import { type Relay, virtualRelay } from '../actuators/relay.ts';
import { clamp } from '../common/numbers.ts';
import type { RoomOptions } from '../config/site.ts';
import type { Timetable } from '../control/timetable.ts';
import type { Air } from '../drivers/emulation.ts';
import type { RelayRole } from '../room/devices.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import type { RoomDesign } from './room-design.ts';
import { LONGEST_STEP_SECONDS, RoomModel } from './room-model.ts';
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

/** A room model with relays and people. It catches up with the clock whenever it is looked at or switched. */
export class SimulatedRoom {
  readonly scores = noScores();
  readonly relays: Record<RelayRole, Relay>;
  private readonly model: RoomModel;
  /** Where the window really is. */
  private opening = 0;
  private modelMs: number;

  constructor(private readonly parts: SimulatedRoomParts) {
    this.model = new RoomModel(parts.design.physics, parts.options.comfort.heatToC);
    this.modelMs = parts.clock.monotonicMs();
    const relay = (): Relay => virtualRelay(() => this.catchUp());
    this.relays = { open: relay(), close: relay(), heat: relay(), fan: relay() };
  }

  air(): Air {
    this.catchUp();
    return this.model;
  }

  /** The people in a room with a manual window do as they are told, at once. */
  followAdvice(opening: number): void {
    if (this.parts.options.window?.driver !== 'manual') return;
    this.catchUp();
    this.opening = opening;
  }

  catchUp(): void {
    const { clock, options, design, timetable, weather, zone } = this.parts;
    const { relays, model } = this;
    const nowMs = clock.monotonicMs();
    const motor = Number(relays.open.isOn()) - Number(relays.close.isOn());
    while (this.modelMs < nowMs) {
      const stepMs = Math.min(nowMs - this.modelMs, LONGEST_STEP_SECONDS * SECOND_MS);
      const seconds = stepMs / SECOND_MS;
      const midStepWallMs = clock.wallMs() - (nowMs - this.modelMs) + stepMs / 2;
      if (options.window && options.window.driver !== 'manual') {
        this.opening = clamp(this.opening + (motor * seconds) / options.window.travelSeconds, 0, 1);
      }
      const drivers = {
        opening: this.opening,
        heat: Number(relays.heat.isOn()),
        fan: Number(relays.fan.isOn()),
        people: timetable.isInUse(midStepWallMs) ? design.peopleAt(zone.minuteOfDay(midStepWallMs)) : 0,
        weather: weather.at(zone.localMs(midStepWallMs)),
      };
      model.step(seconds, drivers);
      scoreStep(this.scores, options.comfort, model, drivers, seconds);
      this.modelMs += stepMs;
    }
  }
}
