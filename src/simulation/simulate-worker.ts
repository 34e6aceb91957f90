import { answerWith } from '../common/on-thread.ts';
import { type Simulation, simulate } from './simulate.ts';
import { WeatherYear } from './weather.ts';

// The weather loses its methods on the way to a thread.
answerWith(({ weather: { hours, hasSolarTime, showers }, ...simulation }: Simulation) =>
  simulate({ ...simulation, weather: new WeatherYear(hours, hasSolarTime, showers) }),
);
