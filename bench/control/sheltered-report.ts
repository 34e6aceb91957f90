import { table } from '../../src/cli/terminal.ts';
import type { BaselineName, Tuning } from './baselines.ts';
import { runCasement } from './casement.ts';
import { type Outcome, outcomeOf, type Run, sumOutcomes } from './outcome.ts';
import { plotDay, traceDay } from './plot.ts';
import type { Scenario } from './scenario.ts';
import { cost, runBaseline } from './tune.ts';

const PLOTTED_DAY = 15;
const MEASURES = [
  { key: 'ppmHours', heading: 'ppm·h', goal: '0.5', winterGoal: '0.4' },
  { key: 'kelvinHours', heading: 'K·h', goal: '0.5', winterGoal: '0.33' },
  { key: 'coldKelvinHours', heading: 'of it cold', goal: '', winterGoal: '' },
  { key: 'kwh', heading: 'kWh', goal: '0.9', winterGoal: '0.9' },
  { key: 'windowMoves', heading: 'moves', goal: '0.5', winterGoal: '0.4' },
] as const;

/** In winter the rival is the proportional baseline, tuned for those weeks alone. */
export interface Tunings {
  sheltered: Record<BaselineName, Tuning>;
  winter: { proportional: Tuning };
}

function baselineRun(name: BaselineName, tuning: Tuning): Run {
  return (scenario, watch) => runBaseline(name, tuning, scenario, watch);
}

async function outcomesOf(run: Run, scenarios: Scenario[]): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const scenario of scenarios) outcomes.push(await outcomeOf(run, scenario));
  return outcomes;
}

function row(name: string, outcome: Outcome): string[] {
  return [name, ...MEASURES.map(({ key }) => outcome[key].toFixed(0))];
}

const HEADINGS = ['', ...MEASURES.map(({ heading }) => heading)];

export async function shelteredReport(scenarios: Scenario[], { sheltered }: Tunings): Promise<string[]> {
  const threshold = sumOutcomes(await outcomesOf(baselineRun('threshold', sheltered.threshold), scenarios));
  const theirs = await outcomesOf(baselineRun('proportional', sheltered.proportional), scenarios);
  const ours = await outcomesOf(runCasement, scenarios);
  const [proportional, casement] = [sumOutcomes(theirs), sumOutcomes(ours)];
  const ratios = MEASURES.map(
    ({ key }) =>
      casement[key] / Math.min(proportional[key], key === 'windowMoves' ? proportional[key] : threshold[key]),
  );
  const losses = ours.map((outcome, index) => cost(outcome) - cost(theirs[index] as Outcome));
  const worst = losses.indexOf(Math.max(...losses));
  const { seed, kind, climate, sensors } = scenarios[worst] as Scenario;
  return [
    `${scenarios.length} sheltered rooms`,
    ...table([
      HEADINGS,
      row('Threshold', threshold),
      row('Proportional', proportional),
      row('Casement', casement),
      ['Ratio', ...ratios.map((ratio) => ratio.toFixed(2))],
      ['Goal', ...MEASURES.map(({ goal }) => goal)],
      row('Worst room: proportional', theirs[worst] as Outcome),
      row('Worst room: Casement', ours[worst] as Outcome),
    ]),
    `Casement costs less than the proportional baseline in ${losses.filter((loss) => loss < 0).length} rooms.`,
    `The worst is seed ${seed}: ${kind}, ${climate}, a reading every ${sensors.everyMinutes} min, ${sensors.hasOutdoor ? 'with' : 'no'} outdoor sensor.`,
  ];
}

export async function winterReport(scenarios: Scenario[], { winter }: Tunings): Promise<string[]> {
  const proportional = sumOutcomes(
    await outcomesOf(baselineRun('proportional', winter.proportional), scenarios),
  );
  const casement = sumOutcomes(await outcomesOf(runCasement, scenarios));
  return [
    `${scenarios.length} sheltered rooms in dry winter weeks`,
    ...table([
      HEADINGS,
      row('Proportional', proportional),
      row('Casement', casement),
      ['Ratio', ...MEASURES.map(({ key }) => (casement[key] / proportional[key]).toFixed(2))],
      ['Goal', ...MEASURES.map(({ winterGoal }) => winterGoal)],
    ]),
  ];
}

/** Chosen by a rule and not by eye: the first classroom whose plotted day starts under 5 °C. */
export async function plotColdDay(scenarios: Scenario[], { sheltered }: Tunings): Promise<string> {
  const scenario = scenarios.find(
    ({ kind, weather }) => kind === 'classroom' && (weather.temperatureC[PLOTTED_DAY * 1440 + 480] ?? 0) < 5,
  );
  if (!scenario) throw new Error('No classroom has a cold day to plot');
  const runs: Record<string, Run> = {
    Threshold: baselineRun('threshold', sheltered.threshold),
    Proportional: baselineRun('proportional', sheltered.proportional),
    Casement: runCasement,
  };
  const traces = [];
  for (const [name, run] of Object.entries(runs)) {
    const trace = traceDay(name, PLOTTED_DAY);
    await run(scenario, trace.watch);
    traces.push(trace);
  }
  return plotDay(traces, scenario.brief);
}
