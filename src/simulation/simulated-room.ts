import { type Relay, virtualRelay } from '../actuators/relay.ts';
import { clamp } from '../common/numbers.ts';
import type { RoomOptions } from '../config/site.ts';
import { Timetable } from '../control/timetable.ts';
import type { Air } from '../drivers/emulation.ts';
import type { RelayRole } from '../room/devices.ts';
import { type Clock, SECOND_MS } from '../time/clock.ts';
import type { Zone } from '../time/zone.ts';
import { LONGEST_STEP_SECONDS, RoomModel, typicalPhysics } from './room-model.ts';
import { noScores, scoreStep } from './scores.ts';
import type { WeatherYear } from './weather.ts';

/** A room with a timetable is taken for a classroom, and one without for a living room. */
const M3_PER_PUPIL = 7;
const M3_PER_RESIDENT = 30;

/** A room model with relays and people. It catches up with the clock whenever it is looked at or switched. */
export class SimulatedRoom {
  readonly scores = noScores();
  readonly relays: Record<RelayRole, Relay>;
  /** Where the window really is. */
  opening = 0;
  private readonly model: RoomModel;
  private readonly timetable: Timetable;
  private readonly people: number;
  private modelMs: number;

  constructor(
    private readonly options: RoomOptions,
    private readonly weather: WeatherYear,
    private readonly zone: Zone,
    private readonly clock: Clock,
  ) {
    const { volumeM3, schedule, simulation, comfort } = options;
    const typical = typicalPhysics(volumeM3);
    const { radiatorWatts = typical.radiatorWatts, windowAreaM2 = typical.windowAreaM2 } = simulation;
    this.model = new RoomModel({ ...typical, radiatorWatts, windowAreaM2 }, comfort.heatToC);
    this.timetable = new Timetable(schedule, zone);
    this.people = simulation.people ?? Math.ceil(volumeM3 / (schedule ? M3_PER_PUPIL : M3_PER_RESIDENT));
    this.modelMs = clock.monotonicMs();
    const relay = (): Relay => virtualRelay(() => this.catchUp());
    this.relays = { open: relay(), close: relay(), heat: relay() };
  }

  air(): Air {
    this.catchUp();
    return this.model;
  }

  catchUp(): void {
    const { clock, options, relays, model } = this;
    const nowMs = clock.monotonicMs();
    const motor = Number(relays.open.isOn()) - Number(relays.close.isOn());
    while (this.modelMs < nowMs) {
      const stepMs = Math.min(nowMs - this.modelMs, LONGEST_STEP_SECONDS * SECOND_MS);
      const seconds = stepMs / SECOND_MS;
      const midStepWallMs = clock.wallMs() - (nowMs - this.modelMs) + stepMs / 2;
      if (options.window)
        this.opening = clamp(this.opening + (motor * seconds) / options.window.travelSeconds, 0, 1);
      const drivers = {
        opening: this.opening,
        heat: Number(relays.heat.isOn()),
        people: this.timetable.minutesUntilUse(midStepWallMs) === 0 ? this.people : 0,
        weather: this.weather.at(this.zone.localMs(midStepWallMs)),
      };
      model.step(seconds, drivers);
      scoreStep(this.scores, options.comfort, model, drivers, seconds);
      this.modelMs += stepMs;
    }
  }
}
