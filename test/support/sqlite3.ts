import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Installation } from './installation.ts';
import { eventually, outputOf, temporaryFolder } from './processes.ts';

/** Asks the `sqlite3` program about a copy, so that looking cannot repair or disturb the real files. */
export async function queryCopy({ database }: Installation, sql: string): Promise<string> {
  const copy = join(temporaryFolder(), 'copy.db');
  for (const suffix of ['', '-wal']) {
    if (existsSync(database + suffix)) copyFileSync(database + suffix, copy + suffix);
  }
  return (await outputOf(['sqlite3', copy, sql])).trim();
}

/** Waits until the service has committed this many more cycles. */
export async function recordsAreAdded(installation: Installation, count: number): Promise<void> {
  const countNow = async (): Promise<number> =>
    Number(await queryCopy(installation, 'SELECT count(*) FROM records'));
  const before = await eventually(countNow);
  await expect.poll(countNow, { timeout: 30_000, interval: 250 }).toBeGreaterThanOrEqual(before + count);
}
