import { existsSync, readdirSync } from 'node:fs';

/** The source of `src/drivers/catalogue.ts`, so that a new chip is one folder and touches nothing else. */
export function catalogueSource(): string {
  const drivers = readdirSync('src/drivers')
    .filter((name) => existsSync(`src/drivers/${name}/options.ts`))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
  return [
    '// Written by `npm run schema` from the folders beside it.',
    ...drivers.map((name) => `import { kind as ${name} } from './${name}/options.ts';`),
    '',
    'export const SENSOR_KINDS = {',
    ...drivers.map((name) => `  ${name},`),
    '};',
    '',
  ].join('\n');
}
