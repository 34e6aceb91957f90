import * as v from 'valibot';
import { described, numberIn, optional, section, text } from '../common/options.ts';
import { byName, modelEntries, nodeName } from '../lifecycle/model.ts';

const argument = v.pipe(
  v.string('must be text in quotes'),
  v.excludes('\0', 'must not hold a null character'),
);

/** The `on` of a life cycle, and of a room. */
export const attachmentOptions = described(
  'For each transition named, the entry of "handlers" that hears it.',
  byName(nodeName),
);

export const lifeCycleOptions = described(
  'Your own life cycles, by name.',
  byName(
    v.pipe(
      section({
        file: optional("A model in a JSON file, from the site file's folder.", text),
        places: v.optional(modelEntries.places),
        transitions: v.optional(modelEntries.transitions),
        on: v.optional(attachmentOptions),
      }),
      v.check(
        ({ file, places, transitions }) => (file ? !places && !transitions : transitions !== undefined),
        'needs either "file", or "places" and "transitions"',
      ),
    ),
  ),
);

export const handlerOptions = described(
  'Programs that speak JSON lines, by name.',
  byName(
    section({
      command: described(
        'The program and its arguments, as in ["python3", "notify.py"]. No shell reads them.',
        v.pipe(
          v.array(argument, 'must be a list in [ ]'),
          v.check(([program]) => Boolean(program), 'must begin with a program'),
        ),
      ),
      timeoutSeconds: optional('For each answer.', numberIn(0.1, 300), 10),
      env: optional('Variables besides PATH, LANG, LC_ALL and TZ.', byName(argument)),
    }),
  ),
);

export type Attachments = v.InferOutput<typeof attachmentOptions>;

/** The keys of a site that life cycles read. */
export interface LifeCycleSite {
  lifecycles?: v.InferOutput<typeof lifeCycleOptions> | undefined;
  handlers?: v.InferOutput<typeof handlerOptions> | undefined;
  rooms: Record<string, { on?: Attachments | undefined }>;
}

export function usesLifeCycles({ lifecycles, handlers, rooms }: LifeCycleSite): boolean {
  return Boolean(lifecycles ?? handlers) || Object.values(rooms).some(({ on }) => on);
}
