import { toJsonSchema } from '@valibot/to-json-schema';
import { siteOptions } from '../src/config/site.ts';

/** For editors. Rules that JSON Schema cannot state, such as pin conflicts, are left to `casement check`. */
export function siteSchema(): object {
  const schema = toJsonSchema(siteOptions, {
    typeMode: 'input',
    errorMode: 'ignore',
    overrideSchema: ({ valibotSchema, jsonSchema }) =>
      valibotSchema.type === 'object_with_rest' ? { ...jsonSchema, additionalProperties: false } : undefined,
  });
  return { title: 'Casement site file', allowComments: true, allowTrailingCommas: true, ...schema };
}
