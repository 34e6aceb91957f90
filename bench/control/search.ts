import { clamp } from '../../src/common/numbers.ts';
import { Random } from '../../src/simulation/random.ts';

const MAX_GENERATIONS = 10;
const POPULATION = 30;
const ELITE = 6;
/** The coordinate search's steps, as shares of each range. */
const STRIDES = [0.2, 0.1, 0.05, 0.05, 0.02];

export type Values = Record<string, number>;
export type Range = readonly [low: number, high: number];

export interface SearchProblem {
  ranges: Record<string, Range>;
  /** A value that is missing starts in the middle of its range. */
  start: Values;
  costOf(values: Values): number | Promise<number>;
  /** The most calls of `costOf`, the one for `start` included. */
  budget: number;
  /** Limits the cross-entropy method, whose small population gets nowhere among dozens of values. */
  maxGenerations?: number;
  /** Hears the least cost so far after each round. */
  report(cost: number): void;
}

export interface SearchResult {
  values: Values;
  cost: number;
  startCost: number;
}

/** A point in the unit cube, with one coordinate for each range. */
interface Candidate {
  point: number[];
  cost: number;
}

type Evaluate = (point: number[]) => Promise<Candidate>;

/**
 * Minimises a cost by the cross-entropy method, which gets up to half of the budget, and then by coordinate
 * search. It is deterministic, tries values of three digits, and never ends worse than it started.
 */
export async function search({
  ranges,
  start,
  costOf,
  budget,
  maxGenerations = MAX_GENERATIONS,
  report,
}: SearchProblem): Promise<SearchResult> {
  const axes = Object.entries(ranges);
  const valuesAt = (point: number[]): Values =>
    Object.fromEntries(
      axes.map(([name, [low, high]], index) => [
        name,
        Number((low + (high - low) * (point[index] ?? 0)).toPrecision(3)),
      ]),
    );
  const costs = new Map<string, number>();
  // Once the budget is spent, every new point loses, and the search runs out at no cost.
  const evaluate: Evaluate = async (point) => {
    const values = valuesAt(point);
    const key = JSON.stringify(values);
    if (!costs.has(key) && costs.size < budget) costs.set(key, await costOf(values));
    return { point, cost: costs.get(key) ?? Number.POSITIVE_INFINITY };
  };

  const first = await evaluate(
    axes.map(([name, [low, high]]) => ((start[name] ?? (low + high) / 2) - low) / (high - low)),
  );
  const generations = Math.min(maxGenerations, Math.floor(budget / 2 / POPULATION));
  let best = await crossEntropy(first, evaluate, generations, report);
  for (const stride of STRIDES) {
    best = await stepAlongAxes(best, evaluate, stride);
    report(best.cost);
    if (costs.size >= budget) break;
  }
  return { values: valuesAt(best.point), cost: best.cost, startCost: first.cost };
}

async function crossEntropy(
  first: Candidate,
  evaluate: Evaluate,
  generations: number,
  report: SearchProblem['report'],
): Promise<Candidate> {
  const random = new Random(1);
  let best = first;
  let normals = first.point.map((mean) => ({ mean, stdDev: 0.25 }));
  for (let generation = 0; generation < generations; generation += 1) {
    const candidates = [best];
    while (candidates.length <= POPULATION)
      candidates.push(
        await evaluate(normals.map(({ mean, stdDev }) => clamp(mean + stdDev * random.normal(), 0, 1))),
      );
    const elite = candidates.sort((a, b) => a.cost - b.cost).slice(0, ELITE);
    best = elite[0] ?? best;
    normals = normals.map(({ mean }, index) => {
      const values = elite.map(({ point }) => point[index] ?? 0);
      // The spread is measured from the old mean, so that the search keeps its stride while it is still travelling.
      const stdDev = Math.sqrt(values.reduce((sum, value) => sum + (value - mean) ** 2, 0) / ELITE);
      return { mean: values.reduce((sum, value) => sum + value) / ELITE, stdDev };
    });
    report(best.cost);
  }
  return best;
}

/** Walks each way along each axis in turn, for as long as that lowers the cost. */
async function stepAlongAxes(first: Candidate, evaluate: Evaluate, stride: number): Promise<Candidate> {
  let best = first;
  for (const index of first.point.keys()) {
    for (const step of [stride, -stride]) {
      const stepped = (): Promise<Candidate> =>
        evaluate(best.point.with(index, clamp((best.point[index] ?? 0) + step, 0, 1)));
      for (let next = await stepped(); next.cost < best.cost; next = await stepped()) best = next;
    }
  }
  return best;
}
