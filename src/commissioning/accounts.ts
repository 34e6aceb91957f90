import { dirname } from 'node:path';
import type { Machine } from './machine.ts';

export interface Account {
  name: string;
  uid: number;
  gids: number[];
}

/** Any user who owns nothing and is in no group. */
export const STRANGER: Account = { name: 'a stranger', uid: -1, gids: [] };

const NEEDED_BITS = { read: 0o4, write: 0o6, enter: 0o1 };

export function findAccount(machine: Machine, nameOrUid: string | number): Account | undefined {
  const user = rowsOf(machine, '/etc/passwd').find(([name, , uid]) =>
    typeof nameOrUid === 'string' ? name === nameOrUid : uid === String(nameOrUid),
  );
  if (!user) return undefined;
  const [name = '', , uid, gid] = user;
  const groups = rowsOf(machine, '/etc/group').filter(([, , , members]) =>
    members?.split(',').includes(name),
  );
  return { name, uid: Number(uid), gids: [gid, ...groups.map(([, , id]) => id)].map(Number) };
}

export function groupName(machine: Machine, gid: number): string | undefined {
  return rowsOf(machine, '/etc/group').find(([, , id]) => id === String(gid))?.[0];
}

/** The file itself, or the folder above it, whose mode keeps the account out. Access lists are not read. */
export function barrierTo(
  machine: Machine,
  account: Account,
  path: string,
  use: keyof typeof NEEDED_BITS,
): string | undefined {
  if (account.uid === 0) return undefined;
  const real = machine.realPath(path) ?? path;
  const above = real === dirname(real) ? undefined : barrierTo(machine, account, dirname(real), 'enter');
  const stats = machine.stat(real);
  if (above || !stats) return above;
  const shift = stats.uid === account.uid ? 6 : account.gids.includes(stats.gid) ? 3 : 0;
  return ((stats.mode >> shift) & NEEDED_BITS[use]) === NEEDED_BITS[use] ? undefined : real;
}

function rowsOf(machine: Machine, path: string): string[][] {
  return (machine.read(path) ?? '').split('\n').map((line) => line.split(':'));
}
