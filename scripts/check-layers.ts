import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

/** One row per layer. A folder may import from itself and from any folder listed before it. */
const FOLDERS = [
  ['common', 'time'],
  ['store', 'oplets', 'lifecycle'],
  ['mqtt', 'drivers', 'actuators'],
  ['control', 'config', 'room', 'plant', 'alarms', 'history'],
  ['gateway'],
  [
    'rpc',
    'safe-state',
    'automation',
    'postgres',
    'recordings',
    'simulation',
    'reports',
    'commissioning',
    'hub',
    'fleet',
    'web',
  ],
  ['service', 'cli'],
].flat();

const RELATIVE_IMPORT = /(?:from|import)\s*\(?\s*'(\.[^']*\.tsx?)'/g;

const root = process.argv[2] ?? 'src';
const rankOf = (file: string): number => FOLDERS.indexOf(file.split(sep)[0] ?? '');
const files = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((file) => /\.tsx?$/.test(file));

const faults = files.flatMap((file) => {
  if (rankOf(file) < 0) return [`${file} is in no layer`];
  return [...readFileSync(join(root, file), 'utf8').matchAll(RELATIVE_IMPORT)]
    .map(([, specifier = '']) => join(dirname(file), specifier))
    .filter((imported) => rankOf(imported) < 0 || rankOf(imported) > rankOf(file))
    .map((imported) => `${file} may not import ${imported}`);
});

for (const fault of faults) console.error(fault);
console.log(`Layers: ${files.length} files, ${faults.length} faults.`);
process.exitCode = faults.length > 0 ? 1 : 0;
