import { RoomModel } from '../../src/simulation/room-model.ts';
import { noScores, type Scores, scoreStep } from '../../src/simulation/scores.ts';
import { LEARNING_MINUTES, type Scenario } from './scenario.ts';
import { RoomSensor } from './sensor.ts';

/** People lower the blinds above this, and most of the sun stays out. */
const BLINDS_C = 24;

/** What a controller sees at one minute. A sensor that is silent gives `undefined`. */
export interface Readings {
  minute: number;
  co2: number | undefined;
  temperature: number | undefined;
  outdoor: { temperature: number; wind: number; rain: number } | undefined;
}

export interface Outputs {
  window: number;
  heating: number;
}

/** Sees each minute before it is played. */
export type Watcher = (plant: Plant, outputs: Outputs) => void;

/** A scenario being played, one minute at a time. */
export class Plant {
  readonly scores: Scores = noScores();
  readonly model: RoomModel;
  minute = 0;
  private readonly sensor: RoomSensor;
  private window = 0;

  constructor(readonly scenario: Scenario) {
    this.model = new RoomModel({ ...scenario.physics }, scenario.brief.comfort.heatToC);
    this.sensor = new RoomSensor(scenario.sensors, scenario.noise, this.model);
  }

  get isOver(): boolean {
    return this.minute === this.scenario.people.length;
  }

  read(): Readings {
    const { minute } = this;
    const { sensors, weather } = this.scenario;
    const outdoor = {
      temperature: Math.round(10 * (weather.temperatureC[minute] ?? 0)) / 10,
      wind: weather.windMetresPerSecond[minute] ?? 0,
      rain: 0,
    };
    return {
      minute,
      co2: this.sensor.co2At(minute),
      temperature: this.sensor.temperatureAt(minute),
      outdoor: sensors.hasOutdoor ? outdoor : undefined,
    };
  }

  step({ window, heating }: Outputs): void {
    const { minute, model } = this;
    const { physics, weather, people, exposure, brief } = this.scenario;
    model.physics.windowAreaM2 = physics.windowAreaM2 * (exposure[minute] ?? 1);
    const drivers = {
      opening: window,
      heat: heating,
      fan: 0,
      people: people[minute] ?? 0,
      weather: {
        temperatureC: weather.temperatureC[minute] ?? 0,
        windMetresPerSecond: weather.windMetresPerSecond[minute] ?? 0,
        sunWattsPerM2: (weather.sunWattsPerM2[minute] ?? 0) * (model.temperatureC > BLINDS_C ? 0.3 : 1),
        isRaining: false,
      },
    };
    model.step(60, drivers);
    this.sensor.follow();
    if (minute >= LEARNING_MINUTES) {
      scoreStep(this.scores, brief.comfort, model, drivers, 60);
      if (window !== this.window) this.scores.windowMoves += 1;
    }
    this.window = window;
    this.minute += 1;
  }
}
