import { writeFileSync } from 'node:fs';
import { siteSchema } from './site-schema.ts';

writeFileSync('config/site.schema.json', `${JSON.stringify(siteSchema(), null, 2)}\n`);
