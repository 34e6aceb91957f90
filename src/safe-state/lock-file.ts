import { constants, existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { syncFolder } from '../common/durable-file.ts';
import { messageOf } from '../common/errors.ts';
import { type Log, safetyLog } from '../common/log.ts';
import { readTextFile } from '../common/text-file.ts';
import type { Holders, LockFileAccess } from '../room/service-locks.ts';

const MAX_FILE_BYTES = 4 * 1024 * 1024;
/** This much room takes the locks of several hundred more rooms. */
const RESERVE_BYTES = 64 * 1024;
const FILE_NAMES = ['locks.json', 'locks.copy.json'];

/**
 * Keeps the locks in plain files beside the database, for the times when that cannot be read or written. Each
 * file is padded with spaces in advance and overwritten in place, so a lock needs no room on a full disk. A power
 * cut can tear such a write, so there are two files, written in turn, and a lock in either one counts.
 */
export class LockFile implements LockFileAccess {
  /** Resolves once all that was written so far is on disk, or has been complained of. */
  written: Promise<void> = Promise.resolve();
  private readonly paths: string[];
  /** The locks as JSON, from when they change until both files hold them. */
  private unsaved: string | undefined;
  private isReserved = false;
  private failure: unknown;

  constructor(
    private readonly dataFolder: string,
    private readonly log: Log,
  ) {
    this.paths = FILE_NAMES.map((name) => join(dataFolder, name));
  }

  read(): Holders {
    if (this.unsaved !== undefined) return JSON.parse(this.unsaved);
    const [first = {}, copy = {}] = this.paths.map((path) => this.readOne(path));
    return { ...copy, ...first };
  }

  /** It writes in the background, since other rooms' motors must stop on time. */
  write(holders: Holders): void {
    this.unsaved = JSON.stringify(holders);
    this.prepare();
  }

  /** Reserves room and repeats a failed write, if either is still to do. Call it whenever the disk may work. */
  prepare(): void {
    if (this.unsaved !== undefined || !this.isReserved) this.written = this.written.then(() => this.save());
  }

  async saved(): Promise<void> {
    this.prepare();
    await this.written;
    if (this.failure) throw this.failure;
  }

  private readOne(path: string): Holders {
    if (!existsSync(path)) return {};
    try {
      // A file is empty if the disk was full when it was made.
      const text = readTextFile(path, MAX_FILE_BYTES) || '{}';
      return v.parse(v.record(v.string(), v.string()), JSON.parse(text));
    } catch (error) {
      safetyLog(this.log).warn(`${path} is unusable, so check which rooms are locked. ${messageOf(error)}`);
      return {};
    }
  }

  private async save(): Promise<void> {
    const json = this.unsaved;
    let failure: unknown;
    let isReserved = true;
    for (const path of this.paths) {
      try {
        if (!(await overwrite(path, json))) isReserved = false;
        if (!this.isReserved) await syncFolder(this.dataFolder);
      } catch (error) {
        failure = error;
      }
    }
    this.isReserved = isReserved && !failure;
    if (json === undefined) return;
    if (failure && !this.failure)
      safetyLog(this.log).warn(
        `Could not note the service locks in ${this.dataFolder}: ${messageOf(failure)}.`,
      );
    this.failure = failure;
    if (!failure && this.unsaved === json) this.unsaved = undefined;
  }
}

/** With no `json`, it only reserves room. Resolves to whether the file has its reserve. */
async function overwrite(path: string, json: string | undefined): Promise<boolean> {
  const file = await open(path, constants.O_RDWR | constants.O_CREAT);
  try {
    const bytes = Buffer.byteLength(json ?? '');
    const { size: oldSize } = await file.stat();
    if (json === undefined && oldSize >= RESERVE_BYTES) return true;
    const wantedSize = bytes + RESERVE_BYTES;
    // Growing comes first and leaves valid JSON wherever it stops, so a full disk cannot cut the locks short.
    if (oldSize < wantedSize)
      await file.write((oldSize === 0 ? '{}' : '').padEnd(wantedSize - oldSize), oldSize).catch(() => {});
    const { size } = await file.stat();
    if (size < bytes) throw new Error('the disk is full');
    if (json !== undefined) await file.writeFile(json + ' '.repeat(size - bytes));
    await file.sync();
    return size >= wantedSize;
  } finally {
    await file.close();
  }
}
