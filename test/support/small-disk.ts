import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Program, temporaryFolder } from './processes.ts';

/** A tmpfs, which a waiting process keeps mounted in its own namespace. */
export async function smallDisk(bytes: number) {
  const mountPoint = temporaryFolder();
  const script = `mount -t tmpfs -o size=${bytes} none "$0" && echo mounted >&2 && exec cat`;
  const holder = new Program(['unshare', '-rm', 'sh', '-c', script, mountPoint]);
  await holder.logged(/^mounted/);
  const folder = `/proc/${holder.child.pid}/root${mountPoint}`;
  const filler = join(folder, 'filler');
  const zeros = Buffer.alloc(bytes + 1);
  return {
    folder,
    fill: () => expect(() => appendFileSync(filler, zeros)).toThrow(/ENOSPC/),
    free: () => rmSync(filler),
  };
}
