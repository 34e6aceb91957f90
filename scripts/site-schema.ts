import { toJsonSchema } from '@valibot/to-json-schema';
import { siteOptions } from '../src/config/site.ts';
import { mapMembers, type Schema, shareRepeats } from './share-repeats.ts';

/** For editors. Rules that JSON Schema cannot state, such as pin conflicts, are left to `casement check`. */
export function siteSchema(): Schema {
  const schema = toJsonSchema(siteOptions, {
    typeMode: 'input',
    errorMode: 'ignore',
    overrideSchema: ({ valibotSchema, jsonSchema }) =>
      valibotSchema.type === 'object_with_rest' ? { ...jsonSchema, additionalProperties: false } : undefined,
  });
  const { rooms, templates } = schema.properties as Record<'rooms' | 'templates', Schema>;
  const room = rooms.additionalProperties as Schema;
  const partOfRoom = asPart(room);
  templates.additionalProperties = partOfRoom;
  rooms.additionalProperties = { anyOf: [room, { allOf: [partOfRoom, { required: ['template'] }] }] };
  return shareRepeats({
    title: 'Casement site file',
    allowComments: true,
    allowTrailingCommas: true,
    ...schema,
  });
}

/** A template, or a room that starts from one, may leave out any key or set it to null. */
function asPart({ required: _, minProperties: __, oneOf, ...rest }: Schema): Schema {
  const orNull = (member: Schema): Schema => ({ anyOf: [asPart(member), { type: 'null' }] });
  return {
    ...mapMembers(rest, orNull),
    ...(Array.isArray(oneOf) ? { anyOf: oneOf.map(asPart) } : {}),
  };
}
