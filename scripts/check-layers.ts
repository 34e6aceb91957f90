import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

/** One row per layer. A folder may import from itself and from any folder listed before it. */
const FOLDERS = [
  ['common', 'time'],
  ['store', 'oplets', 'lifecycle'],
  ['mqtt', 'drivers', 'actuators'],
  ['language', 'control', 'config', 'room', 'plant', 'alarms', 'history'],
  ['gateway'],
  [
    'rpc',
    'safe-state',
    'backups',
    'automation',
    'postgres',
    'forecast',
    'calendars',
    'alerts',
    'recordings',
    'reports',
    'simulation',
    'commissioning',
    'bacnet',
    'hub',
    'fleet',
    'web',
  ],
  ['service', 'cli'],
].flat();

const RELATIVE_IMPORT = /(?:from|import)\s*\(?\s*'(\.[^']*\.tsx?)'/g;
/** An import of types counts towards a cycle. An `import()` does not: it loads a part on demand, later. */
const STATIC_IMPORT = /(?:from|import)\s*'(\.[^']*\.tsx?)'/g;

const root = process.argv[2] ?? 'src';
const rankOf = (file: string): number => FOLDERS.indexOf(file.split(sep)[0] ?? '');
const files = readdirSync(root, { recursive: true, encoding: 'utf8' })
  .filter((file) => /\.tsx?$/.test(file))
  .sort();

function importsOf(file: string, pattern: RegExp): string[] {
  const matches = readFileSync(join(root, file), 'utf8').matchAll(pattern);
  return [...new Set([...matches].map(([, specifier = '']) => join(dirname(file), specifier)))];
}

/** Finds a cycle for each back edge of a depth-first search, so it finds none only if there is none. */
function findCycles(graph: ReadonlyMap<string, readonly string[]>): string[][] {
  const cycles: string[][] = [];
  const visited = new Set<string>();
  const visit = (file: string, path: readonly string[]): void => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file]);
    if (visited.has(file)) return;
    visited.add(file);
    for (const imported of graph.get(file) ?? []) visit(imported, [...path, file]);
  };
  for (const file of graph.keys()) visit(file, []);
  return cycles;
}

const graph = new Map(files.map((file) => [file, importsOf(file, STATIC_IMPORT)]));
const faults = files.flatMap((file) => {
  if (rankOf(file) < 0) return [`${file} is in no layer`];
  return importsOf(file, RELATIVE_IMPORT)
    .filter((imported) => rankOf(imported) < 0 || rankOf(imported) > rankOf(file))
    .map((imported) => `${file} may not import ${imported}`);
});
for (const cycle of findCycles(graph)) faults.push(`import cycle: ${cycle.join(' -> ')}`);

for (const fault of faults) console.error(fault);
console.log(`Layers: ${files.length} files, ${faults.length} faults.`);
process.exitCode = faults.length > 0 ? 1 : 0;
