import { writeFileSync } from 'node:fs';
import { catalogueSource } from './catalogue.ts';

writeFileSync('src/drivers/catalogue.ts', catalogueSource());
// Only now, since the schema is built from the catalogue.
const { siteSchema } = await import('./site-schema.ts');
// Only editors read it, and indentation would more than double it.
writeFileSync('config/site.schema.json', `${JSON.stringify(siteSchema())}\n`);
