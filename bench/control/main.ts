import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { table } from '../../src/cli/terminal.ts';
import { checkAgainstOffice } from './known-airflow.ts';
import { drawSchool, type School } from './school/building.ts';
import { runSchoolCasement } from './school/casement.ts';
import { readPlaces } from './school/climate.ts';
import { describeRoom, type RoomResult, SPLITS, schoolReport, traceRoom } from './school/report.ts';
import { runRival, tuneRival } from './school/rival.ts';
import type { RivalTuning } from './school/rival-settings.ts';
import type { SchoolScores } from './school/scores.ts';
import { drawSchools, MAX_SCHOOLS, SCHOOLS_PER_SET, withDefaults } from './school/sets.ts';
import { drawSet, isWinter } from './sets.ts';
import { plotColdDay, shelteredReport, type Tunings, winterReport } from './sheltered-report.ts';
import { tune } from './tune.ts';

const TUNINGS_PATH = 'bench/control/tunings.json';
const RIVAL_PATH = 'bench/control/school/rival.json';
const DEFAULTS_RIVAL_PATH = 'bench/control/school/rival-defaults.json';

// The benchmark's page describes these. The positionals name suites.
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: 'string', default: '../shared/data' },
    fitting: { type: 'boolean' },
    schools: { type: 'string' },
    by: { type: 'string', multiple: true, default: [] },
    trace: { type: 'string' },
    day: { type: 'string' },
    rival: { type: 'boolean' },
    tune: { type: 'boolean' },
    plot: { type: 'string' },
  },
});
const weatherFolder = join(options.data, 'weather');
const set = options.fitting ? 'development' : 'unseen';
const schoolCount = Number(options.schools ?? SCHOOLS_PER_SET[set]);
const tunings: Tunings = JSON.parse(readFileSync(TUNINGS_PATH, 'utf8'));

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function save(path: string, json: object): void {
  writeFileSync(path, `${JSON.stringify(json, null, 2)}\n`);
}

function showProgress(cost: number): void {
  console.error(`Least cost so far: ${cost.toFixed(0)}`);
}

function readRival(path: string): RivalTuning {
  return JSON.parse(readFileSync(path, 'utf8'));
}

async function compareSchools(schools: School[], rivalPath: string): Promise<string[]> {
  if (options.tune) save(rivalPath, await tuneRival(schools, readRival(rivalPath), showProgress));
  const rivalTuning = readRival(rivalPath);
  const results: RoomResult[] = [];
  for (const school of schools) {
    const [theirs, ours] = [runRival(school, rivalTuning), await runSchoolCasement(school)];
    for (const [index, room] of school.rooms.entries())
      results.push({
        school,
        room,
        rival: theirs[index] as SchoolScores,
        casement: ours[index] as SchoolScores,
      });
  }
  return [`${schools.length} schools, from seed ${schools[0]?.seed}`, ...schoolReport(results, options.by)];
}

const SUITES: Record<string, () => Promise<string[]> | string[]> = {
  schools: () => compareSchools(drawSchools(set, weatherFolder, schoolCount), RIVAL_PATH),

  async defaults() {
    const schools = drawSchools(set, weatherFolder, schoolCount).map(withDefaults);
    return ['With default settings', ...(await compareSchools(schools, DEFAULTS_RIVAL_PATH))];
  },

  async sheltered() {
    const scenarios = drawSet(set, weatherFolder);
    for (const name of options.tune ? (['threshold', 'proportional'] as const) : []) {
      tunings.sheltered[name] = await tune(name, scenarios, tunings.sheltered[name], showProgress);
      save(TUNINGS_PATH, tunings);
    }
    if (options.plot) writeFileSync(options.plot, await plotColdDay(scenarios, tunings));
    return shelteredReport(scenarios, tunings);
  },

  async winter() {
    const scenarios = drawSet(set, weatherFolder).filter(isWinter);
    if (options.tune) {
      tunings.winter.proportional = await tune(
        'proportional',
        scenarios,
        tunings.winter.proportional,
        showProgress,
      );
      save(TUNINGS_PATH, tunings);
    }
    return winterReport(scenarios, tunings);
  },

  office() {
    const { positions, meanError } = checkAgainstOffice(
      join(options.data, 'recordings/windesheim-office.csv'),
    );
    return [
      `Air changes per hour in a real office. The mean error is ${Math.round(100 * meanError)} %.`,
      ...table([
        ['Valve', 'Known', 'Learned'],
        ...positions.map(({ valve, known, learned }) => [
          String(valve),
          known.toFixed(2),
          learned.toFixed(2),
        ]),
      ]),
    ];
  },
};

async function trace(seedAndRoom: string): Promise<void> {
  const [, seed, number] =
    /^(\d{1,9}):(?:[a-z]+-)?(\d)$/.exec(seedAndRoom) ??
    refuse('--trace takes a seed and a room, such as 3:4.');
  const day = options.day === undefined ? undefined : Number(options.day);
  if (day !== undefined && !(Number.isInteger(day) && day >= 0 && day <= 13))
    refuse('--day must be from 0 to 13.');
  const school = drawSchool(Number(seed), readPlaces(weatherFolder));
  const index = Number(number) - 1;
  const room = school.rooms[index] ?? refuse(`A school has rooms 1 to ${school.rooms.length}.`);
  console.error(describeRoom({ school, room }));
  const watch = traceRoom(index, day);
  if (options.rival) runRival(school, readRival(RIVAL_PATH), watch);
  else await runSchoolCasement(school, watch);
}

function checkNames(what: string, names: string[], known: object): void {
  const stranger = names.find((name) => !Object.hasOwn(known, name));
  if (stranger !== undefined)
    refuse(`${stranger} is no ${what}. Choose from ${Object.keys(known).join(', ')}.`);
}

checkNames('suite', positionals, SUITES);
checkNames('split', options.by, SPLITS);
if (!Number.isInteger(schoolCount) || schoolCount < 1 || schoolCount > MAX_SCHOOLS)
  refuse(`--schools must be a whole number from 1 to ${MAX_SCHOOLS}.`);
if (options.tune && (options.fitting || options.schools))
  refuse('Rivals are tuned on the seeds that are reported, so --tune takes neither --fitting nor --schools.');

if (options.trace) await trace(options.trace);
else {
  const usual = options.fitting ? ['schools'] : Object.keys(SUITES);
  for (const name of positionals.length > 0 ? positionals : usual)
    console.log(`${(await SUITES[name]?.())?.join('\n')}\n`);
}
