import { existsSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { readTextFile } from '../common/text-file.ts';
import type { Holders, LockNotes } from '../room/service-locks.ts';

const LARGEST_FILE_BYTES = 4 * 1024 * 1024;

/** A plain file beside the database, since it is for the times when that cannot be read. */
export class LockFile implements LockNotes {
  /** Resolves once all that was written so far is on disk, or has been complained of. */
  written: Promise<void> = Promise.resolve();
  private readonly path: string;

  constructor(
    dataFolder: string,
    private readonly log: Log,
  ) {
    this.path = join(dataFolder, 'locks.json');
  }

  read(): Holders {
    if (!existsSync(this.path)) return {};
    try {
      return v.parse(
        v.record(v.string(), v.string()),
        JSON.parse(readTextFile(this.path, LARGEST_FILE_BYTES)),
      );
    } catch (error) {
      this.log.warn(`${this.path} is unusable, so check which rooms are locked. ${messageOf(error)}`);
      return {};
    }
  }

  /** In the background, since other rooms' motors must stop on time. */
  write(holders: Holders): void {
    const { path, log } = this;
    this.written = this.written
      .then(() => writeFile(`${path}.new`, JSON.stringify(holders), { flush: true }))
      .then(() => rename(`${path}.new`, path))
      .catch((error: unknown) =>
        log.warn(`Could not note the service locks in ${path}: ${messageOf(error)}.`),
      );
  }
}
