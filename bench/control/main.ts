import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { table } from '../../src/cli/terminal.ts';
import type { BaselineName, Tuning } from './baselines.ts';
import { runCasement } from './casement.ts';
import { checkAgainstOffice } from './known-airflow.ts';
import { type Outcome, outcomeOf, type Run, sumOutcomes } from './outcome.ts';
import { plotDay, traceDay } from './plot.ts';
import type { Scenario } from './scenario.ts';
import { drawSet } from './sets.ts';
import { cost, runBaseline, tune } from './tune.ts';

const TUNINGS_PATH = 'bench/control/tunings.json';
const SUITES = { sheltered: false, exposed: true };
const PLOTTED_DAY = 15;
const MEASURES = [
  { key: 'ppmHours', heading: 'ppm·h', goal: '0.5' },
  { key: 'kelvinHours', heading: 'K·h', goal: '0.5' },
  { key: 'coldKelvinHours', heading: 'of it cold', goal: '' },
  { key: 'kwh', heading: 'kWh', goal: '0.9' },
  { key: 'windowMoves', heading: 'moves', goal: '0.5' },
] as const;

type Suite = keyof typeof SUITES;
type Controller = BaselineName | 'Casement';

const { values: options } = parseArgs({
  options: {
    data: { type: 'string', default: '../shared/data' },
    /** Search for the baselines' parameters again, from the stored ones. It takes twenty minutes. */
    tune: { type: 'boolean' },
    plot: { type: 'string' },
  },
});
const tunings: Record<Suite, Record<BaselineName, Tuning>> = JSON.parse(readFileSync(TUNINGS_PATH, 'utf8'));

function controllersFor(suite: Suite): Record<Controller, Run> {
  return {
    threshold: (scenario, watch) => runBaseline('threshold', tunings[suite].threshold, scenario, watch),
    proportional: (scenario, watch) =>
      runBaseline('proportional', tunings[suite].proportional, scenario, watch),
    // The baselines shut for rain, so a fair ratio needs Casement to do the same.
    Casement: (scenario, watch) => runCasement(scenario, 0, watch),
  };
}

function row(name: string, outcome: Outcome): string[] {
  return [name, ...MEASURES.map(({ key }) => outcome[key].toFixed(0))];
}

async function report(suite: Suite, scenarios: Scenario[]): Promise<void> {
  const all: Record<Controller, Outcome[]> = { threshold: [], proportional: [], Casement: [] };
  for (const [name, run] of Object.entries(controllersFor(suite))) {
    for (const scenario of scenarios) all[name as Controller].push(await outcomeOf(run, scenario));
  }
  const [threshold, proportional, casement] = [
    sumOutcomes(all.threshold),
    sumOutcomes(all.proportional),
    sumOutcomes(all.Casement),
  ];
  const ratios = MEASURES.map(
    ({ key }) =>
      casement[key] / Math.min(proportional[key], key === 'windowMoves' ? proportional[key] : threshold[key]),
  );
  const rooms = scenarios.map((scenario, index) => {
    const [ours, theirs] = [all.Casement[index] as Outcome, all.proportional[index] as Outcome];
    return { scenario, ours, theirs, loss: cost(ours) - cost(theirs) };
  });
  const worst = rooms.reduce((a, b) => (b.loss > a.loss ? b : a));
  const { seed, kind, climate, sensors } = worst.scenario;

  const airedInRain: Outcome[] = [];
  for (const scenario of SUITES[suite] ? scenarios : [])
    airedInRain.push(await outcomeOf((each, watch) => runCasement(each, undefined, watch), scenario));

  console.log(`\n${scenarios.length} ${suite} rooms`);
  const lines = table([
    ['', ...MEASURES.map(({ heading }) => heading)],
    row('Threshold', threshold),
    row('Proportional', proportional),
    row('Casement', casement),
    ['Ratio', ...ratios.map((ratio) => ratio.toFixed(2))],
    ['Goal', ...MEASURES.map(({ goal }) => goal)],
    ...(airedInRain.length > 0 ? [row('Casement with no rainGap', sumOutcomes(airedInRain))] : []),
    row('Worst room: proportional', worst.theirs),
    row('Worst room: Casement', worst.ours),
  ]);
  console.log(lines.join('\n'));
  console.log(
    `Casement costs less than the proportional baseline in ${rooms.filter(({ loss }) => loss < 0).length} rooms.`,
  );
  console.log(
    `The worst is seed ${seed}: ${kind}, ${climate}, a reading every ${sensors.everyMinutes} min, ${sensors.hasOutdoor ? 'with' : 'no'} outdoor sensor.`,
  );
}

/** Chosen by a rule and not by eye: the first classroom whose plotted day starts under 5 °C. */
async function plot(path: string, scenarios: Scenario[]): Promise<void> {
  const scenario = scenarios.find(
    ({ kind, weather }) => kind === 'classroom' && (weather.temperatureC[PLOTTED_DAY * 1440 + 480] ?? 0) < 5,
  );
  if (!scenario) throw new Error('No classroom has a cold day to plot');
  const traces = [];
  for (const [name, run] of Object.entries(controllersFor('sheltered'))) {
    const trace = traceDay(
      name.replace(/^./, (initial) => initial.toUpperCase()),
      PLOTTED_DAY,
    );
    await run(scenario, trace.watch);
    traces.push(trace);
  }
  writeFileSync(path, plotDay(traces, scenario.brief));
}

for (const [suite, isExposed] of Object.entries(SUITES) as [Suite, boolean][]) {
  const scenarios = drawSet('unseen', isExposed, join(options.data, 'weather'));
  for (const name of options.tune ? (['threshold', 'proportional'] as const) : []) {
    tunings[suite][name] = await tune(name, scenarios, tunings[suite][name], (best) =>
      console.error(`${suite} ${name}: ${best.toFixed(0)}`),
    );
    writeFileSync(TUNINGS_PATH, `${JSON.stringify(tunings, null, 2)}\n`);
  }
  await report(suite, scenarios);
  if (options.plot && !isExposed) await plot(options.plot, scenarios);
}

const { positions, meanError } = checkAgainstOffice(join(options.data, 'recordings/windesheim-office.csv'));
console.log(`\nAir changes per hour in a real office. The mean error is ${Math.round(100 * meanError)} %.`);
console.log(
  table([
    ['Valve', 'Known', 'Learned'],
    ...positions.map(({ valve, known, learned }) => [String(valve), known.toFixed(2), learned.toFixed(2)]),
  ]).join('\n'),
);
