import { lstatSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';

export const INSTALLED_DATA = '/var/lib/casement';
/** What the unit's ProtectHome and PrivateTmp take away. */
const HIDDEN_FOLDERS = ['/home', '/root', '/run/user', '/tmp', '/var/tmp'];
const GROUP_MAY_WRITE = 0o020;
/** Linux follows this many symbolic links in a path. */
const MAX_LINKS = 40;

/** Node's types leave it out. */
type WithGroups = { initgroups(user: number, group: number): void };

/** The folder above a real path that the installed service cannot see, if there is one. */
export function hiddenFolderOf(path: string): string | undefined {
  return HIDDEN_FOLDERS.find((folder) => path.startsWith(`${folder}/`));
}

/**
 * Call it before obeying a file. If the installed service's account could have written that, root becomes that
 * account for good. Otherwise a site file that allows rollouts could have root run a module, or send out a secret.
 */
export function leaveRootFor(path: string): void {
  const service = serviceThatReaches(path);
  if (!service) return;
  (process as unknown as WithGroups).initgroups(service.uid, service.gid);
  process.setgid?.(service.gid);
  process.setuid?.(service.uid);
}

/** Reads a file that is only copied: root takes that account's rights for a synchronous `read`, and then its own again. */
export function withoutRootFor<Result>(path: string, read: () => Result): Result {
  const service = serviceThatReaches(path);
  if (!service) return read();
  const [gid, groups] = [process.getegid?.() ?? 0, process.getgroups?.() ?? []];
  try {
    (process as unknown as WithGroups).initgroups(service.uid, service.gid);
    process.setegid?.(service.gid);
    process.seteuid?.(service.uid);
    return read();
  } finally {
    process.seteuid?.(0);
    process.setegid?.(gid);
    process.setgroups?.(groups);
  }
}

/** The installed service's ids, if this process is root and the service could have written or redirected the path. */
function serviceThatReaches(path: string): Pick<Stats, 'uid' | 'gid'> | undefined {
  if (process.getuid?.() !== 0) return undefined;
  const service = statSync(INSTALLED_DATA, { throwIfNoEntry: false });
  return service && service.uid !== 0 && isWithinReach(path, service) ? service : undefined;
}

/** Looks at every step of the way, since whoever holds a folder can swap what is in it for a link. */
function isWithinReach(path: string, service: Stats): boolean {
  const steps = (isAbsolute(path) ? path : `${process.cwd()}/${path}`).split('/');
  let [place, links] = ['/', 0];
  for (let step = steps.shift(); step !== undefined && links <= MAX_LINKS; step = steps.shift()) {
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
