import { dirname } from 'node:path';
import * as v from 'valibot';
import { InputError } from '../common/errors.ts';
import { isObject } from '../common/is-object.ts';
import { section } from '../common/options.ts';
import { leaveRootFor } from '../common/service-account.ts';
import { MAX_SITE_BYTES, readTextFile } from '../common/text-file.ts';
import { budgetProblems } from './budget-options.ts';
import { locateCalendarFiles } from './calendar-sources.ts';
import { chainProblems, locateChainFiles } from './chain-options.ts';
import { findConflicts } from './conflicts.ts';
import { ErrorListing } from './error-listing.ts';
import { fieldsOf, type KeyPath, MAX_PROBLEMS, type Problem } from './problem.ts';
import { named, roomOptions } from './room-options.ts';
import { defaultMessageOf, problemFrom, unknownKeysIn } from './schema-problems.ts';
import { MAX_ROOMS, type RoomOptions, type Site, siteOptions } from './site.ts';
import { siteProblems } from './site-problems.ts';
import { CALENDAR_KEYS, SiteSize, sizeOf } from './site-size.ts';
import { parseSyntax } from './syntax.ts';
import { Templates, writtenAt } from './templates.ts';

/** Of a larger part only the first fault and its own unknown keys are sought, since the schema keeps every issue that it finds. */
const MAX_VALUES_SEARCHED = 10_000;
/** A template's faults come up again in each of its rooms, without ever filling the listing. */
const MAX_ISSUES = 10_000;

/** The site with its rooms unread. They are read one by one, so that the work can stop at a limit. */
const outlineOptions = section({ ...siteOptions.entries, rooms: named('room', MAX_ROOMS, v.unknown()) });

/** A site, with the text that it was read from. */
export interface WrittenSite {
  site: Site;
  text: string;
}

export function readSite(path: string): Site {
  return readWrittenSite(path).site;
}

/** Reads a site file for a report, whose rooms need no sensors. */
export function readTimetables(path: string): Site {
  return readWrittenSite(path, { sensors: { none: { driver: 'simulated' } } }).site;
}

export function readWrittenSite(path: string, roomDefaults?: object): WrittenSite {
  leaveRootFor(path);
  const text = readTextFile(path, MAX_SITE_BYTES);
  return { site: parseSite(text, path, roomDefaults), text };
}

/** Throws one error that lists everything wrong, each with its line. Rooms share their template's calendars. */
export function parseSite(source: string, fileName: string, roomDefaults?: object): Site {
  // A rollout's text must be one that can be read again at the next start.
  if (Buffer.byteLength(source) > MAX_SITE_BYTES)
    throw new InputError(`${fileName} would be over ${MAX_SITE_BYTES / 1024 / 1024} MB.`);
  const { json, problems } = parseSyntax(source);
  const listing = new ErrorListing();
  listing.add(problems);
  const site = json === undefined ? undefined : new SiteReader(json, listing, roomDefaults).read();
  if (!site) throw listing.toError(fileName, source, (path) => writtenAt(json, path));
  locateChainFiles(site.rooms, dirname(fileName));
  locateCalendarFiles(site.calendars, dirname(fileName));
  return site;
}

/** Turns parsed JSON into a site, at a cost that is bounded however templates multiply what was written. */
class SiteReader {
  private readonly templates: Templates;
  private readonly calendars = new Map<unknown, unknown>();
  private issueCount = 0;

  constructor(
    private readonly written: unknown,
    private readonly listing: ErrorListing,
    private readonly roomDefaults: object | undefined,
  ) {
    this.templates = new Templates(fieldsOf(written).templates);
  }

  /** Returns nothing if the listing has anything. */
  read(): Site | undefined {
    const { written, listing, templates } = this;
    listing.add(templates.problems());
    const outline = this.check(outlineOptions, written, []);
    const size = new SiteSize();
    const filled: Record<string, unknown> = {};
    const rooms: Record<string, RoomOptions> = {};
    for (const [name, own] of Object.entries(fieldsOf(fieldsOf(written).rooms)).slice(0, MAX_ROOMS)) {
      if (listing.isFull || this.issueCount > MAX_ISSUES) break;
      const path = ['rooms', name];
      listing.add(templates.problemsOf(own, path));
      const given = templates.fill(own);
      const json = this.roomDefaults && isObject(given) ? { ...this.roomDefaults, ...given } : given;
      const room = this.readRoom(json, path);
      const excess = size.addRoom([templates.baseOf(own), own], room);
      if (excess) {
        listing.add([{ path, message: excess }]);
        break;
      }
      filled[name] = json;
      if (room) rooms[name] = room;
    }

    const whole = { ...fieldsOf(written), rooms: filled };
    listing.add([...findConflicts(whole), ...chainProblems(whole)]);
    const site = outline && { ...outline, rooms };
    if (site && this.issueCount === 0) listing.add([...budgetProblems(site), ...siteProblems(site)]);
    return listing.isEmpty ? site : undefined;
  }

  /** Each list of a calendar is read once, however many rooms take it from a template. */
  private readRoom(json: unknown, path: KeyPath): RoomOptions | undefined {
    if (!isObject(json)) return this.check(roomOptions, json, path);
    const keys = CALENDAR_KEYS.filter((key) => Array.isArray(json[key]));
    const blanks = Object.fromEntries(keys.map((key) => [key, []]));
    const room = this.check(roomOptions, { ...json, ...blanks }, path);
    for (const key of keys) {
      const list = json[key];
      if (!this.calendars.has(list))
        this.calendars.set(list, this.check(roomOptions.entries[key], list, [...path, key]));
      if (room) Object.assign(room, { [key]: this.calendars.get(list) });
    }
    return room;
  }

  private check<Schema extends v.GenericSchema>(
    schema: Schema,
    json: unknown,
    path: KeyPath,
  ): v.InferOutput<Schema> | undefined {
    const abortEarly = searchedValuesOf(json, path) > MAX_VALUES_SEARCHED;
    const result = v.safeParse(schema, json, { abortEarly, message: defaultMessageOf });
    if (result.success) return result.output;
    this.issueCount += result.issues.length;
    const problems = result.issues.slice(0, MAX_PROBLEMS).map((issue): Problem => {
      const problem = problemFrom(issue, schema);
      return { ...problem, path: writtenAt(this.written, [...path, ...problem.path]) };
    });
    this.listing.add(problems);
    if (abortEarly) this.listing.add(unknownKeysIn(json, schema, path));
    return undefined;
  }
}

/** The outline's schema looks at the names of rooms and templates, and not into them. */
function searchedValuesOf(json: unknown, path: KeyPath): number {
  if (path.length > 0) return sizeOf(json).values;
  const { rooms, templates, ...rest } = fieldsOf(json);
  return sizeOf(rest).values + [rooms, templates].flatMap((part) => Object.keys(fieldsOf(part))).length;
}
