import { existsSync, readdirSync } from 'node:fs';

/** How each catalogue takes in what a folder's `options.ts` exports. A transport may have several drivers. */
const CATALOGUES = {
  'src/drivers': { table: 'SENSOR_KINDS', exported: 'kind', spread: '' },
  'src/actuators': { table: 'ACTUATOR_KINDS', exported: 'kinds', spread: '...' },
};

/** The source of a `catalogue.ts`, so that a new chip or transport is one folder and touches nothing else. */
export function catalogueSource(parent: keyof typeof CATALOGUES): string {
  const { table, exported, spread } = CATALOGUES[parent];
  const folders = readdirSync(parent)
    .filter((name) => existsSync(`${parent}/${name}/options.ts`))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return [
    '// Written by `npm run schema` from the folders beside it.',
    ...folders.map((name) => `import { ${exported} as ${name} } from './${name}/options.ts';`),
    '',
    `export const ${table} = {`,
    ...folders.map((name) => `  ${spread}${name},`),
    '};',
    '',
  ].join('\n');
}
