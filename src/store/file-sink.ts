import { mkdir, open, readdir, readFile, rm, truncate, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip, inflateRaw } from 'node:zlib';
import { syncFolder } from '../common/durable-file.ts';

const DEFAULT_FILE_BYTES = 1024 * 1024;
const FILE_NAME = /^(.+)-(\d{8})\.jsonl\.gz$/;
const GZIP_HEADER_BYTES = 10;
const GZIP_TRAILER_BYTES = 8;

/** By first file, so that a sink which replaces another does not mend a file that is still being written. */
const writesUnderWay = new Map<string, Promise<void>>();

export interface FileSinkOptions {
  folder: string;
  /** Files are called `<name>-00000001.jsonl.gz` and so on. No two sinks may share a folder and a name. */
  name: string;
  /** A file that has reached this size is never written again. */
  fileBytes?: number | undefined;
  /** Beyond this many, the oldest is deleted. By default all are kept. */
  mostFiles?: number | undefined;
}

/** Rotating files of JSON lines. Each write appends one gzip member, and `zcat` reads them as one stream. */
export class FileSink {
  /** Unknown at first and after a failure, when the newest file may end in half a member. */
  private fileNumber: number | undefined;

  constructor(private readonly options: FileSinkOptions) {
    if (!/^[^/\\\0]+$/.test(options.name ?? ''))
      throw new TypeError(`"${options.name}" cannot be part of a file's name.`);
    if (!((options.mostFiles ?? 1) >= 1)) throw new TypeError('mostFiles must be 1 or more.');
  }

  /** Resolves once the items would survive a power cut. Writes take turns. */
  write(items: readonly unknown[]): Promise<void> {
    const key = resolve(this.pathOf(1));
    const write = Promise.resolve(writesUnderWay.get(key)).then(() => this.append(items));
    const ended = write
      .catch(() => {
        this.fileNumber = undefined;
      })
      .then(() => {
        if (writesUnderWay.get(key) === ended) writesUnderWay.delete(key);
      });
    writesUnderWay.set(key, ended);
    return write;
  }

  private async append(items: readonly unknown[]): Promise<void> {
    const { folder, fileBytes = DEFAULT_FILE_BYTES } = this.options;
    const member = await promisify(gzip)(items.map((item) => `${JSON.stringify(item)}\n`).join(''));
    const isResuming = this.fileNumber === undefined;
    this.fileNumber ??= await this.recover();
    const file = await open(this.pathOf(this.fileNumber), 'a', 0o640);
    try {
      await file.appendFile(member);
      await file.sync();
      const { size } = await file.stat();
      if (isResuming || size === member.length) {
        await syncFolder(folder);
        await this.prune();
      }
      if (size >= fileBytes) this.fileNumber += 1;
    } finally {
      await file.close();
    }
  }

  /** Mends the newest file, and returns the number of the one to write to. */
  private async recover(): Promise<number> {
    const { folder, fileBytes = DEFAULT_FILE_BYTES } = this.options;
    const firstMade = await mkdir(resolve(folder), { recursive: true, mode: 0o750 });
    for (let made = resolve(folder); firstMade && made.startsWith(firstMade); made = dirname(made))
      await syncFolder(dirname(made));
    const newest = (await this.fileNumbers()).at(-1);
    if (newest === undefined) return 1;
    const path = this.pathOf(newest);
    const bytes = await readFile(path);
    const wholeBytes = await wholeMembersIn(bytes);
    if (wholeBytes < bytes.length) {
      // After a crash this was never confirmed. After a fault of the disk it may have been, so it is kept.
      await writeFile(`${path}.torn`, bytes.subarray(wholeBytes), { flag: 'a', flush: true, mode: 0o640 });
      await truncate(path, wholeBytes);
    }
    return wholeBytes < fileBytes ? newest : newest + 1;
  }

  private async prune(): Promise<void> {
    const { mostFiles } = this.options;
    if (mostFiles === undefined) return;
    for (const number of (await this.fileNumbers()).slice(0, -mostFiles)) {
      await rm(`${this.pathOf(number)}.torn`, { force: true });
      await rm(this.pathOf(number), { force: true });
    }
  }

  private async fileNumbers(): Promise<number[]> {
    const matches = (await readdir(this.options.folder)).map((file) => FILE_NAME.exec(file));
    return matches
      .flatMap((match) => (match?.[1] === this.options.name ? [Number(match[2])] : []))
      .sort((a, b) => a - b);
  }

  private pathOf(number: number): string {
    return join(this.options.folder, `${this.options.name}-${String(number).padStart(8, '0')}.jsonl.gz`);
  }
}

/** The length of the members that pass their checksums. Only inflating one shows where it ends. */
async function wholeMembersIn(bytes: Buffer): Promise<number> {
  let start = 0;
  try {
    while (start < bytes.length) {
      const inflated: unknown = await promisify(inflateRaw)(bytes.subarray(start + GZIP_HEADER_BYTES), {
        info: true,
      });
      const deflatedBytes = (inflated as { engine: { bytesWritten: number } }).engine.bytesWritten;
      const end = start + GZIP_HEADER_BYTES + deflatedBytes + GZIP_TRAILER_BYTES;
      await promisify(gunzip)(bytes.subarray(start, end));
      start = end;
    }
  } catch {
    // The member at `start` is torn.
  }
  return start;
}
