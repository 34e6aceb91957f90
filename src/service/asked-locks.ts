import { parse, stripComments } from 'jsonc-parser';
import { MAX_SITE_BYTES, readTextFile } from '../common/text-file.ts';
import { fieldsOf } from '../config/problem.ts';
import type { WrittenSite } from '../config/read-site.ts';
import type { Site } from '../config/site.ts';

/** It allows for the slips that may have broken the file, such as wrong quotes, case or a missing colon. */
const ASKS_FOR_LOCK = /service.?lock\W{1,20}true/gi;

/**
 * Someone may be at a window in the belief that the broken site file has locked it. So the last good copy takes that
 * file's locks, and every room is locked if it is not clear whose a new one is.
 */
export function withLocksAskedIn(siteFile: string, { site, text }: WrittenSite): Site {
  const broken = orNothing(() => readTextFile(siteFile, MAX_SITE_BYTES)) ?? '';
  const count = lockCountIn(broken);
  if (count === 0) return site;
  const written = fieldsOf(fieldsOf(orNothing(() => parse(broken))).rooms);
  const named = new Set(
    Object.keys(site.rooms).filter((name) => fieldsOf(written[name]).serviceLock === true),
  );
  const newCount = [...named].filter((name) => !site.rooms[name]?.serviceLock).length;
  const locksAll = count > lockCountIn(text) + newCount;
  const rooms = Object.entries(site.rooms).map(([name, room]) => [
    name,
    locksAll || named.has(name) ? { ...room, serviceLock: true } : room,
  ]);
  return { ...site, rooms: Object.fromEntries(rooms) };
}

function lockCountIn(text: string): number {
  return stripComments(text).match(ASKS_FOR_LOCK)?.length ?? 0;
}

function orNothing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
