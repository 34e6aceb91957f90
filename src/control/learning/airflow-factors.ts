/** One number that is learned as the posterior mean of a few candidates. */
export interface Factor {
  mean: number;
  /** Each candidate's accumulated loss. */
  misfits: readonly number[];
}

export interface AirflowFactors {
  /** The share of its rated flow that the fan delivers. */
  fanShare: Factor;
  /** Wind straight at a window has e to this power times its mean effect, and wind from behind has as much less. */
  windEffect: Factor;
}

interface Candidates {
  values: readonly number[];
  priorMean: number;
  priorStdDev: number;
}

/** Ducts and filters nearly always take something from a fan's rating. */
export const FAN_SHARES: Candidates = {
  values: [0.2, 0.35, 0.5, 0.62, 0.74, 0.86, 1, 1.2],
  priorMean: 0.9,
  priorStdDev: 0.25,
};
export const WIND_EFFECTS: Candidates = {
  values: [-0.5, 0, 0.5, 1, 1.5, 2],
  priorMean: 0.7,
  priorStdDev: 0.5,
};

export const FORGETTING_FACTOR = 1 - 0.0025;
/** Updates overlap, so each counts for less than one independent observation. */
export const UPDATES_PER_OBSERVATION = 2;

export const NO_FACTORS: AirflowFactors = {
  fanShare: priorOf(FAN_SHARES),
  windEffect: priorOf(WIND_EFFECTS),
};

function priorOf({ values, priorMean }: Candidates): Factor {
  return { mean: priorMean, misfits: values.map(() => 0) };
}

export function learnFactor(
  { values, priorMean, priorStdDev }: Candidates,
  before: Factor,
  lossAt: (value: number) => number,
): Factor {
  const misfits = values.map(
    (value, index) => (before.misfits[index] ?? 0) * FORGETTING_FACTOR + lossAt(value),
  );
  const costs = values.map(
    (value, index) =>
      (misfits[index] ?? 0) / UPDATES_PER_OBSERVATION + ((value - priorMean) / priorStdDev) ** 2 / 2,
  );
  const minCost = Math.min(...costs);
  let weights = 0;
  let sum = 0;
  for (const [index, value] of values.entries()) {
    const weight = Math.exp(minCost - (costs[index] ?? 0));
    weights += weight;
    sum += weight * value;
  }
  return { mean: sum / weights, misfits };
}

/** Whether what the room has seen has halved the prior standard deviation. */
export function knowsFactor({ values, priorMean, priorStdDev }: Candidates, { misfits }: Factor): boolean {
  const priors = values.map((value) => ((value - priorMean) / priorStdDev) ** 2 / 2);
  return isNarrowed(values, priors, misfits);
}

/** Whether the candidates' misfits have halved the standard deviation that their prior costs alone would give. */
export function isNarrowed(
  values: readonly number[],
  priors: readonly number[],
  misfits: readonly number[],
): boolean {
  const variance = (costs: readonly number[]): number => {
    const minCost = Math.min(...costs);
    const moment = (power: number): number =>
      costs.reduce((sum, cost, index) => sum + Math.exp(minCost - cost) * (values[index] ?? 0) ** power, 0);
    return moment(2) / moment(0) - (moment(1) / moment(0)) ** 2;
  };
  const posteriors = priors.map((prior, index) => prior + (misfits[index] ?? 0) / UPDATES_PER_OBSERVATION);
  return variance(posteriors) < variance(priors) / 4;
}
