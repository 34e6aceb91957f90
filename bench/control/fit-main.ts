import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { table } from '../../src/cli/terminal.ts';
import { FITTED_PATH, fit, parseFitted, withValues } from './fit.ts';
import { MAX_SCHOOLS, SCHOOLS_PER_SET } from './school/sets.ts';
import { ROOMS_PER_SET } from './sets.ts';

const { values: options, positionals } = parseArgs({
  // These name the values to search. With none, all are searched.
  allowPositionals: true,
  options: {
    data: { type: 'string', default: '../shared/data' },
    /** The most sets of values to try. Each takes about half a second a room, and three seconds a school. */
    budget: { type: 'string', default: '200' },
    rooms: { type: 'string', default: String(ROOMS_PER_SET) },
    schools: { type: 'string', default: String(SCHOOLS_PER_SET.development) },
    /** Rewrites `src/control/fitted.ts`. Without it, the new values are only printed. */
    write: { type: 'boolean' },
  },
});

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const budget = Number(options.budget);
const rooms = Number(options.rooms);
const schools = Number(options.schools);
if (!Number.isInteger(budget) || budget < 1) refuse('--budget must be a whole number, 1 or more.');
if (!Number.isInteger(rooms) || rooms < 0 || rooms > ROOMS_PER_SET)
  refuse(`--rooms must be a whole number from 0 to ${ROOMS_PER_SET}.`);
if (!Number.isInteger(schools) || schools < 0 || schools > MAX_SCHOOLS)
  refuse(`--schools must be a whole number from 0 to ${MAX_SCHOOLS}.`);
if (rooms + schools === 0) refuse('--rooms and --schools cannot both be 0.');

const source = readFileSync(FITTED_PATH, 'utf8');
const before = parseFitted(source).values;
const allNames = Object.keys(before);
for (const name of positionals) if (!allNames.includes(name)) refuse(`${name} is not in ${FITTED_PATH}.`);

const { values, cost, startCost } = await fit({
  source,
  names: positionals.length > 0 ? positionals : allNames,
  rooms,
  schools,
  budget,
  weatherFolder: join(options.data, 'weather'),
  report: (best) => console.error(`Least cost so far: ${best.toFixed(1)}`),
});

const changes = Object.entries(values)
  .filter(([name, value]) => value !== before[name])
  .map(([name, value]) => [name, String(before[name]), String(value)]);
console.log(
  `The cost over ${rooms} development rooms and ${schools} schools went from ${startCost.toFixed(1)} to ${cost.toFixed(1)}.`,
);
console.log(changes.length > 0 ? table([['', 'Old', 'New'], ...changes]).join('\n') : 'No value changed.');
// The file is read again, since it may have been edited during a search of hours.
if (options.write) writeFileSync(FITTED_PATH, withValues(readFileSync(FITTED_PATH, 'utf8'), values));
