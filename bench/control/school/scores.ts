/** Air, temperature and blinds count while people are really present, and the rest at all times. */
export interface SchoolScores {
  ppmHours: number;
  peakPpm: number;
  coldKelvinHours: number;
  hotKelvinHours: number;
  /** Heat, plus twice the fans' electricity. A unit's rooms bear equal shares of that. */
  kwh: number;
  /** Changes in the commanded position of windows and blinds. */
  moves: number;
  rainLitres: number;
  /** A blind that is half down counts half. */
  shadeHours: number;
  /** The electricity itself, which `kwh` already counts. */
  fanKwh: number;
  /** The times that people shut a window. */
  complaints: number;
}

/** What each score costs, in kWh. The benchmark's page gives the reasons. */
export const WEIGHTS = {
  ppmHours: 0.05,
  coldKelvinHours: 5,
  hotKelvinHours: 5,
  kwh: 1,
  moves: 0.25,
  rainLitres: 20,
  shadeHours: 1,
};

export function noSchoolScores(): SchoolScores {
  return {
    ppmHours: 0,
    peakPpm: 0,
    coldKelvinHours: 0,
    hotKelvinHours: 0,
    kwh: 0,
    moves: 0,
    rainLitres: 0,
    shadeHours: 0,
    fanKwh: 0,
    complaints: 0,
  };
}

/** The peak is the highest of all. */
export function sumSchoolScores(all: SchoolScores[]): SchoolScores {
  const total = noSchoolScores();
  for (const scores of all) {
    for (const key of Object.keys(total) as (keyof SchoolScores)[])
      total[key] = key === 'peakPpm' ? Math.max(total[key], scores[key]) : total[key] + scores[key];
  }
  return total;
}

export function schoolCost(scores: SchoolScores): number {
  return Object.entries(WEIGHTS).reduce(
    (sum, [key, weight]) => sum + weight * scores[key as keyof typeof WEIGHTS],
    0,
  );
}
