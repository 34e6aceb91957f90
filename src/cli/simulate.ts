import { InputError } from '../common/errors.ts';
import { roundTo } from '../common/numbers.ts';
import { readSite } from '../config/read-site.ts';
import { readEpw } from '../simulation/epw.ts';
import { type Scores, sumScores } from '../simulation/scores.ts';
import { simulate } from '../simulation/simulate.ts';
import { generateWeather } from '../simulation/weather.ts';
import { isoTime } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';
import { Progress, printJson, table } from './terminal.ts';

interface SimulateOptions {
  config: string;
  weather?: string;
  start: string;
  days: number;
  maxPpmHours?: number;
  maxKelvinHours?: number;
  maxKwh?: number;
  maxWindowMoves?: number;
  json?: boolean;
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
  const weather = options.weather === undefined ? generateWeather() : readEpw(options.weather);
  const startWallMs = new Zone(site.timezone).wallMs(midnightOf(options.start));
  const progress = new Progress('Simulating');
  const scores = await simulate({
    site,
    weather,
    startWallMs,
    days,
    onProgress: (done) => progress.show(done / days),
  });
  progress.end();

  const rooms = [...scores].map(([name, each]) => [name, rounded(each)] as const);
  const total = rounded(sumScores([...scores.values()]));
  const failures = MEASURES.filter(
    ({ score, limit }) => total[score] > (options[limit] ?? Number.POSITIVE_INFINITY),
  ).map(({ score, limit, heading }) => `${total[score]} ${heading} is past the limit of ${options[limit]}.`);
  if (options.json) {
    printJson({ start: isoTime(startWallMs), days, rooms: Object.fromEntries(rooms), total, failures });
  } else {
    const rows = [...rooms, ['Total', total] as const].map(([name, each]) => [
      name,
      ...MEASURES.map(({ score }) => each[score].toFixed(score === 'windowMoves' ? 0 : 1)),
    ]);
    console.log(`${days} day(s) from ${options.start}\n`);
    console.log(table([['Room', ...MEASURES.map(({ heading }) => heading)], ...rows]).join('\n'));
  }
  for (const failure of failures) console.error(failure);
  if (failures.length > 0) process.exitCode = 1;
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
