import { InputError } from '../../common/errors.ts';
import { roundTo } from '../../common/numbers.ts';
import { readSite } from '../../config/read-site.ts';
import type { Site } from '../../config/site.ts';
import { CAUSES, type Cause } from '../../reports/causes.ts';
import { readEpw } from '../../simulation/epw.ts';
import { type RoomScores, sumRoomScores } from '../../simulation/scores.ts';
import { simulateInParallel } from '../../simulation/simulate-in-parallel.ts';
import { openCalendars } from '../../simulation/site-calendars.ts';
import { generateShowers, generateWeather } from '../../simulation/weather.ts';
import { DAY_MS, isoTime } from '../../time/clock.ts';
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

interface ShownScores extends Omit<RoomScores, 'hoursByCause'> {
  energyKwh: number;
  mainCause: Cause | null;
}

interface Result {
  rooms: Record<string, ShownScores>;
  total: ShownScores;
}

/** Electricity costs about twice as much as heat. */
const ELECTRICITY_FACTOR = 2;

/** Each table fits 80 columns. */
const TABLES: Partial<Record<keyof ShownScores, string>>[] = [
  {
    ppmHours: 'ppm·h over',
    hoursOverLimit: 'hours over',
    peakPpm: 'peak ppm',
    coldKelvinHours: 'K·h cold',
    hotKelvinHours: 'K·h hot',
  },
  {
    kwh: 'heat kWh',
    fanKwh: 'fan kWh',
    windowMoves: 'window moves',
    shadeMoves: 'shade moves',
    shadeHours: 'shade h',
    rainLitres: 'rain L',
  },
];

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
  const weather =
    options.weather === undefined ? generateWeather(1, generateShowers()) : readEpw(options.weather);
  const startWallMs = new Zone(site.timezone).wallMs(midnightOf(options.start));
  const knowledge = options.learned
    ? await (await import('./read-knowledge.ts')).readKnowledge(site, options.data)
    : undefined;
  const occurrences = (await openCalendars(site, console.error))(startWallMs, startWallMs + days * DAY_MS);
  const run = async (label: string, each: Site): Promise<Result> => {
    const progress = new Progress(label);
    const scores = await simulateInParallel({
      site: each,
      weather,
      startWallMs,
      days,
      knowledge,
      occurrences,
      onProgress: (done) => progress.show(done / days),
    });
    progress.end();
    return {
      rooms: Object.fromEntries([...scores].map(([name, room]) => [name, shown(room)])),
      total: shown(sumRoomScores([...scores.values()])),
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
  const named = [...Object.entries(rooms), ['Total', total] as const];
  const tables = TABLES.map((columns) => {
    const keys = Object.keys(columns) as (keyof typeof columns)[];
    const cell = (scores: ShownScores, key: keyof ShownScores): string =>
      Number(scores[key]).toFixed(/Moves|Ppm/.test(key) ? 0 : 1);
    const rows = named.map(([name, scores]) => [name, ...keys.map((key) => cell(scores, key))]);
    return table([['Room', ...Object.values(columns)], ...rows]);
  });
  const causes = Object.entries(rooms).flatMap(([name, { mainCause }]) =>
    mainCause ? [[name, CAUSES[mainCause]]] : [],
  );
  const why = causes.length > 0 ? [['The main cause of CO2 over the limit:', ...table(causes, true)]] : [];
  return [...tables, ...why].map((lines) => lines.join('\n')).join('\n\n');
}

function midnightOf(date: string): number {
  const localMs = Date.parse(`${date}T00:00Z`);
  if (localMs >= 0 && isoTime(localMs).startsWith(`${date}T`)) return localMs;
  throw new InputError(`--start must be a date such as 2027-01-04, not ${date}.`);
}

function shown({ hoursByCause, ...scores }: RoomScores): ShownScores {
  const energyKwh = scores.kwh + ELECTRICITY_FACTOR * scores.fanKwh;
  const figures = Object.entries({ ...scores, energyKwh }).map(([key, value]) => [key, roundTo(value, 10)]);
  const [main] = Object.entries(hoursByCause).sort(([, one], [, other]) => other - one);
  return {
    ...Object.fromEntries(figures),
    peakPpm: Math.round(scores.peakPpm),
    mainCause: main?.[0] ?? null,
  };
}
