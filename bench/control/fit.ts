import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';
import type { runCasement } from './casement.ts';
import type { Scenario } from './scenario.ts';
import type { School } from './school/building.ts';
import type { runSchoolCasement } from './school/casement.ts';
import { schoolCost, sumSchoolScores } from './school/scores.ts';
import { drawSchools } from './school/sets.ts';
import { type Range, type SearchResult, search, type Values } from './search.ts';
import { drawSet } from './sets.ts';
import { cost } from './tune.ts';

export const FITTED_PATH = fileURLToPath(new URL('../../src/control/fitted.ts', import.meta.url));

const DECLARATION = /@range ([\d.]+) ([\d.]+)\s+\*\/\nexport const (\w+) = ([\d.]+);/g;

export interface FitOptions {
  /** The text of `fitted.ts` to start from. */
  source: string;
  /** The values to search. The others stay as they are. */
  names: string[];
  /** How many of the development rooms to use. No other rooms are on offer. */
  rooms: number;
  /** How many of the development schools to use as well. */
  schools: number;
  /** The most sets of values to try. Each is run through every room. */
  budget: number;
  weatherFolder: string;
  report(cost: number): void;
}

/** Reads the values and their search ranges from the text of `fitted.ts`. */
export function parseFitted(source: string): { values: Values; ranges: Record<string, Range> } {
  const values: Values = {};
  const ranges: Record<string, Range> = {};
  for (const [, low, high, name = '', value] of source.matchAll(DECLARATION)) {
    values[name] = Number(value);
    ranges[name] = [Number(low), Number(high)];
  }
  return { values, ranges };
}

/** Gives the text of `fitted.ts` with other values in it. */
export function withValues(source: string, values: Values): string {
  return source.replace(/^export const (\w+) = [\d.]+;/gm, (line, name: string) =>
    name in values ? `export const ${name} = ${values[name]};` : line,
  );
}

/** Searches for the values with the least cost over development rooms and schools. */
export function fit({
  source,
  names,
  rooms,
  schools,
  budget,
  weatherFolder,
  report,
}: FitOptions): Promise<SearchResult> {
  const { values, ranges } = parseFitted(source);
  const chosen = names.map((name): [string, Range] => {
    const range = ranges[name];
    if (!range) throw new Error(`${name} is not a fitted value`);
    return [name, range];
  });
  const scenarios = drawSet('development', weatherFolder, rooms);
  const buildings = drawSchools('development', weatherFolder, schools);
  return search({
    ranges: Object.fromEntries(chosen),
    start: values,
    costOf: (candidate) => costWith(withValues(source, candidate), scenarios, buildings),
    budget,
    report,
  });
}

/**
 * Scores a gateway that is built afresh with `source` in place of `fitted.ts`. So the law keeps plain
 * constants, with no means to change them, and what is scored is the very text that would be written.
 */
export async function costWith(source: string, scenarios: Scenario[], schools: School[]): Promise<number> {
  const { outputFiles } = await build({
    stdin: {
      contents: "export * from './casement.ts'; export * from './school/casement.ts';",
      resolveDir: fileURLToPath(new URL('.', import.meta.url)),
    },
    bundle: true,
    write: false,
    platform: 'node',
    format: 'cjs',
    // The CommonJS build of jsonc-parser cannot be bundled.
    mainFields: ['module', 'main'],
    define: { 'import.meta.url': JSON.stringify(import.meta.url) },
    plugins: [
      {
        name: 'fitted',
        setup: (bundler) =>
          bundler.onLoad({ filter: /fitted\.ts$/ }, ({ path }) =>
            path === FITTED_PATH ? { contents: source, loader: 'ts' } : undefined,
          ),
      },
    ],
  });
  // An imported module would stay in memory to the end of the search, whereas a function is collected.
  const module = {
    exports: {} as { runCasement: typeof runCasement; runSchoolCasement: typeof runSchoolCasement },
  };
  compileFunction(outputFiles[0]?.text ?? '', ['module', 'require'])(module, createRequire(import.meta.url));
  let total = 0;
  for (const scenario of scenarios) total += cost(await module.exports.runCasement(scenario));
  for (const school of schools)
    total += schoolCost(sumSchoolScores(await module.exports.runSchoolCasement(school)));
  return total;
}
