import { resolve } from 'node:path';
import { InputError, messageOf } from '../common/errors.ts';
import { readTextFile } from '../common/text-file.ts';
import type { Attachments, LifeCycleSite } from '../config/lifecycle-options.ts';
import { parseSyntax } from '../config/syntax.ts';
import { parseModel } from '../lifecycle/model.ts';
import type { NetModel } from '../lifecycle/net.ts';
import { find, Registry } from '../lifecycle/registry.ts';
import { readingLifeCycle } from '../room/reading-net.ts';

export const READING: NetModel = readingLifeCycle.net.model;
/** Only the service fires the transitions of these nets. */
export const BUILT_IN_NAMES = [READING.name, 'Segment'];
const MAX_MODEL_BYTES = 1024 * 1024;

/** Holds a site's life cycles, read and checked. */
export interface LifeCyclePlan {
  site: LifeCycleSite;
  /** This is the site file's folder. */
  folder: string;
  models: NetModel[];
}

/** Throws at the first fault, and starts nothing. */
export function planLifeCycles(site: LifeCycleSite, folder: string): LifeCyclePlan {
  const handlers = new Map(Object.entries(site.handlers ?? {}));
  const lifeCycles = new Map(Object.entries(site.lifecycles ?? {}));
  const checkAttachments = ({ name, transitions }: NetModel, on: Attachments = {}): void => {
    for (const [transition, handler] of Object.entries(on)) {
      find(new Map(Object.entries(transitions)), transition, `${name} has no transition`);
      find(handlers, handler, '"handlers" has no entry');
    }
  };

  for (const [room, { on }] of Object.entries(site.rooms))
    within(`rooms.${room}.on`, () => checkAttachments(READING, on));
  const models = [...lifeCycles].map(([name, { file, places = [], transitions = {}, on }]) =>
    within(`lifecycles.${name}`, () => {
      if (BUILT_IN_NAMES.includes(name)) throw new InputError('That is the name of a built-in net.');
      const model = { ...(file ? readModel(resolve(folder, file)) : { places, transitions }), name };
      new Registry().define(model);
      for (const { starts } of Object.values(model.transitions)) {
        if (starts !== undefined) find(lifeCycles, starts, 'It can only start your own models, and none is');
      }
      checkAttachments(model, on);
      return model;
    }),
  );
  return { site, folder: resolve(folder), models };
}

/** Reads JSON, with comments and trailing commas as in the site file. */
export function readModel(path: string): NetModel {
  const source = readTextFile(path, MAX_MODEL_BYTES);
  const { json, problems } = parseSyntax(source);
  const [problem] = problems;
  if (!problem) return within(path, () => parseModel(json));
  const line = source.slice(0, problem.offset).split('\n').length;
  throw new InputError(`${path}, line ${line}: ${[...problem.path.slice(-1), problem.message].join(' ')}.`);
}

function within<Result>(where: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new InputError(`${where}: ${messageOf(error)}`);
  }
}
