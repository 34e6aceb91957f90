import { InputError } from '../../common/errors.ts';
import { roundTo } from '../../common/numbers.ts';
import { readSite } from '../../config/read-site.ts';
import type { Site } from '../../config/site.ts';
import { readEpw } from '../../simulation/epw.ts';
import { type Scores, sumScores } from '../../simulation/scores.ts';
import { simulate } from '../../simulation/simulate.ts';
import { generateWeather } from '../../simulation/weather.ts';
import { isoTime } from '../../time/clock.ts';
import { Zone } from '../../time/zone.ts';
import { Progress, printJson, table } from '../terminal.ts';

interface SimulateOptions {
  config: string;
  data: string;
  learned?: boolean;
  compare?: string;
  co2Ppm?: number;
  weather?: string;
  start: string;
  days: number;
  maxPpmHours?: number;
  maxKelvinHours?: number;
  maxKwh?: number;
  maxWindowMoves?: number;
  json?: boolean;
}

interface Result {
  rooms: Record<string, Scores>;
  total: Scores;
}

const MEASURES = [
  { score: 'ppmHours', limit: 'maxPpmHours', heading: 'ppm·h over' },
  { score: 'kelvinHours', limit: 'maxKelvinHours', heading: 'K·h outside' },
  { score: 'kwh', limit: 'maxKwh', heading: 'kWh' },
  { score: 'windowMoves', limit: 'maxWindowMoves', heading: 'window moves' },
] as const;

export async function simulateCommand(options: SimulateOptions): Promise<void> {
  const { days } = options;
  const site = readSite(options.config);
  const otherSite = whatIf(site, options);
  const weather = options.weather === undefined ? generateWeather() : readEpw(options.weather);
  const startWallMs = new Zone(site.timezone).wallMs(midnightOf(options.start));
  const knowledge = options.learned
    ? await (await import('./read-knowledge.ts')).readKnowledge(site, options.data)
    : undefined;
  const run = async (label: string, each: Site): Promise<Result> => {
    const progress = new Progress(label);
    const scores = await simulate({
      site: each,
      weather,
      startWallMs,
      days,
      knowledge,
      onProgress: (done) => progress.show(done / days),
    });
    progress.end();
    return {
      rooms: Object.fromEntries([...scores].map(([name, room]) => [name, rounded(room)])),
      total: rounded(sumScores([...scores.values()])),
    };
  };

  const result = await run('Simulating', site);
  const changed = otherSite && (await run('Simulating the change', otherSite));
  const extraKwh = changed && roundTo(changed.total.kwh - result.total.kwh, 10);
  const failures = MEASURES.filter(
    ({ score, limit }) => result.total[score] > (options[limit] ?? Number.POSITIVE_INFINITY),
  ).map(
    ({ score, limit, heading }) =>
      `${result.total[score]} ${heading} is past the limit of ${options[limit]}.`,
  );
  if (options.json)
    printJson({
      start: isoTime(startWallMs),
      days,
      ...result,
      changed: changed && { ...changed, extraKwh },
      failures,
    });
  else {
    console.log(`${days} day(s) from ${options.start}\n\n${scoreTable(result)}`);
    if (changed && extraKwh !== undefined) {
      console.log(
        `\nWith the change\n\n${scoreTable(changed)}\n\nThe change ${extraKwh < 0 ? 'saves' : 'costs'} ${Math.abs(extraKwh)} kWh.`,
      );
    }
  }
  for (const failure of failures) console.error(failure);
  if (failures.length > 0) process.exitCode = 1;
}

function whatIf(site: Site, { compare, co2Ppm }: SimulateOptions): Site | undefined {
  if (compare === undefined && co2Ppm === undefined) return undefined;
  const other = compare === undefined ? structuredClone(site) : readSite(compare);
  for (const { comfort } of Object.values(other.rooms)) comfort.co2Ppm = co2Ppm ?? comfort.co2Ppm;
  return other;
}

function scoreTable({ rooms, total }: Result): string {
  const rows = [...Object.entries(rooms), ['Total', total] as const].map(([name, scores]) => [
    name,
    ...MEASURES.map(({ score }) => scores[score].toFixed(score === 'windowMoves' ? 0 : 1)),
  ]);
  return table([['Room', ...MEASURES.map(({ heading }) => heading)], ...rows]).join('\n');
}

function midnightOf(date: string): number {
  const localMs = Date.parse(`${date}T00:00Z`);
  if (localMs >= 0 && isoTime(localMs).startsWith(`${date}T`)) return localMs;
  throw new InputError(`--start must be a date such as 2027-01-04, not ${date}.`);
}

function rounded({ ppmHours, kelvinHours, kwh, windowMoves }: Scores): Scores {
  return {
    ppmHours: roundTo(ppmHours, 10),
    kelvinHours: roundTo(kelvinHours, 10),
    kwh: roundTo(kwh, 10),
    windowMoves,
  };
}
