import * as v from 'valibot';
import { described, integerIn, optional, section, text } from '../common/options.ts';

const MAX_CONTAINERS = 32;
const MAX_SUBSCRIBERS = 8;

/** It becomes part of a topic and of a file's name. */
const name = v.pipe(text, v.regex(/^[\w-]{1,64}$/, 'must be up to 64 letters, digits, "_" and "-"'));
const scalar = v.union([v.string(), v.number(), v.boolean()], 'must be text, a number, true or false');

const outlet = {
  to: described(
    'Where they go: "mqtt" or "files".',
    v.picklist(['mqtt', 'files'], 'must be "mqtt" or "files"'),
  ),
  template: optional('Fields that must be equal.', v.record(v.string(), v.unknown())),
  where: optional('A condition as in SQL, such as "co2 > :limit".', text),
  parameters: optional('The values of the names in "where".', v.record(text, scalar)),
  mostFiles: optional('How many files of 1 MB to keep. Absent: all.', integerIn(1, 1_000_000)),
};

const containerOptions = section({
  mostEntries: v.optional(integerIn(1, 100_000), 10_000),
  mostMegabytes: v.optional(integerIn(1, 64), 4),
  notify: optional(
    'Subscribers, by name. Each gets every event that it selects.',
    v.pipe(
      v.record(
        name,
        section({
          ...outlet,
          kinds: v.optional(
            v.array(v.picklist(['write', 'update', 'take'], 'must be "write", "update" or "take"')),
          ),
        }),
      ),
      v.maxEntries(MAX_SUBSCRIBERS, `may have ${MAX_SUBSCRIBERS} subscribers at most`),
    ),
    {},
  ),
  archive: optional('Moves entries out, in batches.', section(outlet)),
});

export const containersOptions = described(
  'Named containers, to which other programs write over MQTT.',
  v.pipe(
    v.record(name, containerOptions),
    v.maxEntries(MAX_CONTAINERS, `may have ${MAX_CONTAINERS} containers at most`),
  ),
);

export type ContainersOptions = v.InferOutput<typeof containersOptions>;
export type Outlet = NonNullable<ContainersOptions[string]['archive']>;
