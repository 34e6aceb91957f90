import { writeFileSync } from 'node:fs';
import { catalogueSource } from './catalogue.ts';

writeFileSync('src/drivers/catalogue.ts', catalogueSource());
// Only now, since the schema is built from the catalogue.
const { siteSchema } = await import('./site-schema.ts');
writeFileSync('config/site.schema.json', `${JSON.stringify(siteSchema(), null, 2)}\n`);
