import { type Scores, sumScores } from '../../src/simulation/scores.ts';
import type { Watcher } from './plant.ts';
import { LEARNING_MINUTES, type Scenario } from './scenario.ts';

export interface Outcome extends Scores {
  /** The part of `kelvinHours` that is cold. The rest is heat, which only outdoor air can take away. */
  coldKelvinHours: number;
}

export type Run = (scenario: Scenario, watch?: Watcher) => Scores | Promise<Scores>;

export async function outcomeOf(run: Run, scenario: Scenario): Promise<Outcome> {
  let coldKelvinHours = 0;
  const scores = await run(scenario, ({ minute, model }) => {
    if (minute <= LEARNING_MINUTES || !scenario.people[minute - 1]) return;
    coldKelvinHours += Math.max(0, scenario.brief.comfort.heatToC - model.temperatureC) / 60;
  });
  return { ...scores, coldKelvinHours };
}

export function sumOutcomes(outcomes: Outcome[]): Outcome {
  return {
    ...sumScores(outcomes),
    coldKelvinHours: outcomes.reduce((sum, each) => sum + each.coldKelvinHours, 0),
  };
}
