import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import * as v from 'valibot';
import { replaceFile, syncFolder } from '../common/durable-file.ts';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { oneAtATime } from '../common/one-at-a-time.ts';
import { leaveRootFor } from '../common/service-account.ts';
import { MAX_SITE_BYTES, readTextFile } from '../common/text-file.ts';
import { parseSite, type WrittenSite } from '../config/read-site.ts';
import type { Site } from '../config/site.ts';

const FILE_NAME = 'last-good-site.json';
/** JSON writes a byte as six at most, and the path needs a little more. */
const MAX_FILE_BYTES = 7 * MAX_SITE_BYTES;
/** A site file may hold passwords. */
const FILE_MODE = 0o600;

const copyFile = v.object({ siteFile: v.string(), text: v.string() });

/** Keeps a copy of the site file that the service last ran on, for when the real one is broken or has been edited. */
export class LastGoodSite {
  private readonly path: string;
  private readonly siteFile: string;
  private readonly inTurn = oneAtATime();
  private copy: v.InferOutput<typeof copyFile> | undefined;

  constructor(
    private readonly options: { config: string; data: string },
    private readonly log: Pick<Log, 'warn'>,
  ) {
    this.path = join(options.data, FILE_NAME);
    this.siteFile = resolve(options.config);
    if (existsSync(this.path))
      this.copy = this.orWarn(() => v.parse(copyFile, JSON.parse(readTextFile(this.path, MAX_FILE_BYTES))));
  }

  /** Returns the copy, if it was made from this site file's path. Its relative paths start at that file's folder. */
  standIn(): WrittenSite | undefined {
    const { copy } = this;
    if (copy?.siteFile !== this.siteFile) return undefined;
    leaveRootFor(this.path);
    return this.orWarn(() => ({ site: parseSite(copy.text, this.options.config), text: copy.text }));
  }

  /** Returns the site that ran before, unless `text` is the same. It is only compared, and never obeyed. */
  siteBefore(text: string): Site | undefined {
    const { copy } = this;
    return copy && copy.text !== text ? this.orWarn(() => parseSite(copy.text, copy.siteFile)) : undefined;
  }

  /** Says whether the copy is this text, or is about to be. */
  holds(text: string): boolean {
    return this.copy?.siteFile === this.siteFile && this.copy.text === text;
  }

  /** It never rejects. A copy that cannot be brought up to date is removed, which even a full disk allows. */
  save(text: string): Promise<void> {
    const { path, siteFile } = this;
    this.copy = { siteFile, text };
    return this.inTurn(async () => {
      try {
        await replaceFile(path, JSON.stringify({ siteFile, text }), FILE_MODE);
        await syncFolder(this.options.data);
      } catch (error) {
        this.copy = undefined;
        this.log.warn(`Could not keep a copy of the site file in ${path}: ${messageOf(error)}.`);
        await rm(path, { force: true }).catch(() => {});
      }
    });
  }

  /** The cause is left out, since it could quote a password. */
  private orWarn<Result>(read: () => Result): Result | undefined {
    try {
      return read();
    } catch {
      this.log.warn(`The copy of the last good site file, ${this.path}, is unusable.`);
      return undefined;
    }
  }
}
