import { lstatSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';

export const INSTALLED_DATA = '/var/lib/casement';
const GROUP_MAY_WRITE = 0o020;
/** As in Linux. */
const MOST_LINKS = 40;

/** Node's types leave it out. */
type WithGroups = { initgroups(user: number, group: number): void };

/**
 * Call it before obeying a file. If the installed service's account could have written that, root becomes that
 * account for good. Otherwise a site file that allows rollouts could have root run a module, or send out a secret.
 */
export function leaveRootFor(path: string): void {
  if (process.getuid?.() !== 0) return;
  const service = statSync(INSTALLED_DATA, { throwIfNoEntry: false });
  if (!service || service.uid === 0 || !isWithinReach(path, service)) return;
  (process as unknown as WithGroups).initgroups(service.uid, service.gid);
  process.setgid?.(service.gid);
  process.setuid?.(service.uid);
}

/** Looks at every step of the way, since whoever holds a folder can swap what is in it for a link. */
function isWithinReach(path: string, service: Stats): boolean {
  const steps = (isAbsolute(path) ? path : `${process.cwd()}/${path}`).split('/');
  let [place, links] = ['/', 0];
  for (let step = steps.shift(); step !== undefined && links <= MOST_LINKS; step = steps.shift()) {
    place = join(place, step);
    const stats = statsOf(place);
    if (!stats) return false;
    if (stats.uid === service.uid) return true;
    if (stats.isSymbolicLink()) {
      const target = readlinkSync(place);
      steps.unshift(...target.split('/'));
      place = isAbsolute(target) ? '/' : dirname(place);
      links += 1;
    } else if (stats.gid === service.gid && stats.mode & GROUP_MAY_WRITE) return true;
  }
  return false;
}

/** Whoever reads the file will say what is wrong with its path. */
function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
