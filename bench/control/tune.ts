import { type Scores, sumScores } from '../../src/simulation/scores.ts';
import { type BaselineName, baseline, RANGES, type Tuning } from './baselines.ts';
import { Plant, type Watcher } from './plant.ts';
import type { Scenario } from './scenario.ts';
import { search } from './search.ts';

/** The cost that the tuner and the fitter both minimise, in kWh. */
export function cost({ kwh, kelvinHours, ppmHours, windowMoves }: Scores): number {
  return kwh + 5 * kelvinHours + 0.05 * ppmHours + 0.25 * windowMoves;
}

export function runBaseline(name: BaselineName, tuning: Tuning, scenario: Scenario, watch?: Watcher): Scores {
  const plant = new Plant(scenario);
  const controller = baseline(name, scenario.brief, tuning);
  while (!plant.isOver) {
    const outputs = controller.step(plant.read());
    watch?.(plant, outputs);
    plant.step(outputs);
  }
  return plant.scores;
}

/** Finds the one set of a baseline's parameters with the least cost over all scenarios. */
export async function tune(
  name: BaselineName,
  scenarios: Scenario[],
  incumbent: Tuning | undefined,
  report: (cost: number) => void,
): Promise<Tuning> {
  const { values } = await search({
    ranges: RANGES[name],
    start: { ...incumbent },
    costOf: (tuning) =>
      cost(sumScores(scenarios.map((scenario) => runBaseline(name, tuning as Tuning, scenario)))),
    budget: Number.POSITIVE_INFINITY,
    report,
  });
  return values as Tuning;
}
