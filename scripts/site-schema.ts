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
  const { rooms, templates } = schema.properties as Record<string, { additionalProperties: unknown }>;
  const room = rooms?.additionalProperties;
  const partOfRoom = { $ref: '#/definitions/partOfRoom' };
  Object.assign(templates ?? {}, { additionalProperties: partOfRoom });
  Object.assign(rooms ?? {}, {
    additionalProperties: { anyOf: [room, { allOf: [partOfRoom, { required: ['template'] }] }] },
  });
  const definitions = { partOfRoom: asPart(room) };
  return {
    title: 'Casement site file',
    allowComments: true,
    allowTrailingCommas: true,
    ...schema,
    definitions,
  };
}

/** A template, or a room that starts from one, may leave out any key or set it to null. */
function asPart(schema: unknown): unknown {
  if (typeof schema !== 'object' || schema === null) return schema;
  const {
    required: _,
    minProperties: __,
    properties,
    additionalProperties,
    oneOf,
    ...rest
  } = schema as Record<string, unknown>;
  const orNull = (member: unknown): unknown =>
    member ? { anyOf: [asPart(member), { type: 'null' }] } : member;
  const members = Object.entries(properties ?? {}).map(([key, member]) => [key, orNull(member)]);
  return {
    ...rest,
    ...(members.length > 0 ? { properties: Object.fromEntries(members) } : {}),
    ...(additionalProperties === undefined ? {} : { additionalProperties: orNull(additionalProperties) }),
    ...(Array.isArray(oneOf) ? { anyOf: oneOf.map(asPart) } : {}),
  };
}
