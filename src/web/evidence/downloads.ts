import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import { refusals } from '../../language/render.ts';
import { type Clock, MINUTE_MS, type Timer } from '../../time/clock.ts';
import { HttpError } from '../http.ts';

/** A download that nobody has asked about for this long is given up, or forgotten. */
const MAX_IDLE_MS = 5 * MINUTE_MS;
const MAX_KEPT = 3;

export interface ReadyFile {
  name: string;
  type: string;
  bytes: number;
  /** The bytes are the file's in gzip, which the browser undoes. */
  isEncoded: boolean;
  read(): Readable;
}

/** The signal fires when the file is no longer wanted, whether or not it is ready. */
export type Prepare = (dropped: AbortSignal) => Promise<ReadyFile>;

interface Download {
  outcome?: { file: ReadyFile } | { error: unknown };
  dropping: AbortController;
  expiry?: Timer;
}

/**
 * Prepares files, one at a time, while their clients ask again and again: a year's report takes longer than a proxy
 * waits. An id cannot be guessed, and is all that fetching needs, since a browser sends no token with a download.
 */
export class Downloads {
  private readonly downloads = new Map<string, Download>();

  constructor(private readonly clock: Clock) {}

  start(prepare: Prepare): string {
    if ([...this.downloads.values()].some(({ outcome }) => !outcome))
      throw new HttpError(503, refusals().downloadBusy());
    if (this.downloads.size >= MAX_KEPT) this.drop(this.downloads.keys().next().value as string);
    const id = randomBytes(24).toString('base64url');
    const download: Download = { dropping: new AbortController() };
    this.downloads.set(id, download);
    this.keep(id, download);
    void prepare(download.dropping.signal)
      .then(
        (file) => ({ file }),
        (error: unknown) => ({ error }),
      )
      .then((outcome) => Object.assign(download, { outcome }));
    return id;
  }

  /** Gives nothing while the file is being prepared, and throws whatever stopped that. */
  fileOf(id: string): ReadyFile | undefined {
    const download = this.downloads.get(id);
    if (!download) throw new HttpError(404, refusals().downloadExpired());
    const { outcome } = download;
    if (!outcome) this.keep(id, download);
    if (outcome && 'error' in outcome) throw outcome.error;
    return outcome?.file;
  }

  close(): void {
    for (const id of this.downloads.keys()) this.drop(id);
  }

  private keep(id: string, download: Download): void {
    download.expiry?.cancel();
    download.expiry = this.clock.after(MAX_IDLE_MS, () => this.drop(id));
  }

  private drop(id: string): void {
    const download = this.downloads.get(id);
    this.downloads.delete(id);
    download?.expiry?.cancel();
    download?.dropping.abort();
  }
}
