import { clamp } from '../../src/common/numbers.ts';
import { Random } from '../../src/simulation/random.ts';
import { type Scores, sumScores } from '../../src/simulation/scores.ts';
import { type BaselineName, baseline, RANGES, type Tuning } from './baselines.ts';
import { Plant, type Watcher } from './plant.ts';
import type { Scenario } from './scenario.ts';

const GENERATIONS = 10;
const POPULATION = 30;
const ELITE = 6;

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

/** Finds the one set of parameters with the least cost over all scenarios: the cross-entropy method, then a polish. */
export function tune(
  name: BaselineName,
  scenarios: Scenario[],
  incumbent: Tuning | undefined,
  report: (cost: number) => void,
): Tuning {
  const random = new Random(1);
  const ranges: [string, readonly [number, number]][] = Object.entries(RANGES[name]);
  const tuningAt = (point: number[]): Tuning =>
    Object.fromEntries(
      ranges.map(([key, [low, high]], index) => [
        key,
        Number((low + (high - low) * (point[index] ?? 0)).toPrecision(3)),
      ]),
    ) as Tuning;
  const judge = (point: number[]): { point: number[]; cost: number } => {
    const tuning = tuningAt(point);
    return { point, cost: cost(sumScores(scenarios.map((scenario) => runBaseline(name, tuning, scenario)))) };
  };

  const start = ranges.map(([key, [low, high]]) =>
    incumbent ? (incumbent[key as keyof Tuning] - low) / (high - low) : 0.5,
  );
  let best = judge(start);
  let spreads = start.map((mean) => ({ mean, deviation: 0.25 }));
  for (let generation = 0; generation < GENERATIONS; generation += 1) {
    const draw = (): number[] =>
      spreads.map(({ mean, deviation }) => clamp(mean + deviation * random.normal(), 0, 1));
    const elite = [best, ...Array.from({ length: POPULATION }, () => judge(draw()))]
      .sort((a, b) => a.cost - b.cost)
      .slice(0, ELITE);
    best = elite[0] ?? best;
    spreads = spreads.map((spread, index) => {
      const values = elite.map(({ point }) => point[index] ?? 0);
      // Measured from the old mean, so that the search keeps its stride while it is still travelling.
      const deviation = Math.sqrt(values.reduce((sum, value) => sum + (value - spread.mean) ** 2, 0) / ELITE);
      return { mean: values.reduce((sum, value) => sum + value) / ELITE, deviation };
    });
    report(best.cost);
  }

  for (const stride of [0.2, 0.1, 0.05, 0.05, 0.02]) {
    for (const index of ranges.keys()) {
      for (const step of [stride, -stride]) {
        const nudged = (): typeof best =>
          judge(best.point.with(index, clamp((best.point[index] ?? 0) + step, 0, 1)));
        for (let next = nudged(); next.cost < best.cost; next = nudged()) best = next;
      }
    }
    report(best.cost);
  }
  return tuningAt(best.point);
}
