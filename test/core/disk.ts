import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { CYCLE_SUMMARISER } from '../../src/history/summariser.ts';
import { DatabaseFile } from '../../src/store/sqlite/database-file.ts';
import { historyThrough } from '../../src/store/storage.ts';

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'casement-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Real SQLite on the test's own thread, so that it keeps step with a virtual clock. */
export class Disk {
  fault: 'failing' | 'hung' | undefined;
  writes = 0;
  readonly path: string;
  private readonly file: DatabaseFile;
  private mounts = 0;

  constructor(folder = tempFolder()) {
    this.path = join(folder, 'casement.db');
    this.file = new DatabaseFile(this.path, CYCLE_SUMMARISER);
    onTestFinished(() => this.file.close());
  }

  /** A new process's view. Whatever an earlier one had not committed is lost, as in a crash. */
  mount() {
    const mount = ++this.mounts;
    const guard = async <Result>(work: () => Result) => {
      if (mount !== this.mounts || this.fault === 'hung') await new Promise(() => {});
      if (this.fault === 'failing') throw new Error('disk I/O error');
      return work();
    };
    return {
      history: historyThrough((method, args) => guard(() => this.file.lookUp(method, args))),
      upkeep: {
        seal: (...args) => guard(() => this.file.seal(...args)),
        digestOlder: (stream) => guard(() => this.file.digestOlder(stream)),
        survey: () => guard(() => this.file.survey()),
        purge: (segment) => guard(() => this.file.purge(segment)),
        evict: (segment) => guard(() => this.file.evict(segment)),
        hold: (isHeld) => guard(() => this.file.hold(isHeld)),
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
