import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { DatabaseFile } from '../../src/store/sqlite/database-file.ts';
import type { Storage } from '../../src/store/storage.ts';

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'casement-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Real SQLite on the test's own thread, so that it keeps step with a virtual clock. */
export class Disk {
  fault: 'failing' | 'hung' | undefined;
  writes = 0;
  readonly path = join(tempFolder(), 'casement.db');
  private readonly file = new DatabaseFile(this.path);
  private mounts = 0;

  constructor() {
    onTestFinished(() => this.file.close());
  }

  /** A new process's view. Whatever an earlier one had not committed is lost, as in a crash. */
  mount(): Storage {
    const mount = ++this.mounts;
    const guard = async <Result>(work: () => Result) => {
      if (mount !== this.mounts || this.fault === 'hung') await new Promise(() => {});
      if (this.fault === 'failing') throw new Error('disk I/O error');
      return work();
    };
    return {
      history: {
        findTime: (...args) => guard(() => this.file.findTime(...args)),
        readAround: (...args) => guard(() => this.file.readAround(...args)),
      },
      open: () => guard(() => this.file.open().snapshot),
      write: (batch) =>
        guard(() => {
          this.writes += 1;
          this.file.write(batch);
        }),
      read: (...args) => guard(() => this.file.read(...args)),
      close: () => guard(() => this.file.close()),
    };
  }
}
