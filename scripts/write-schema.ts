import { writeFileSync } from 'node:fs';
import { catalogueSource } from './catalogue.ts';

for (const parent of ['src/drivers', 'src/actuators'] as const)
  writeFileSync(`${parent}/catalogue.ts`, catalogueSource(parent));
// Only now, since the schema is built from the catalogues.
const { siteSchema } = await import('./site-schema.ts');
// Only editors read it, and indentation would more than double it.
writeFileSync('config/site.schema.json', `${JSON.stringify(siteSchema())}\n`);
