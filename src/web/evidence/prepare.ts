import { type FileHandle, open } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { makeBackup } from '../../backups/make-backup.ts';
import { gatewayName } from '../../config/site.ts';
import { isoTime } from '../../time/clock.ts';
import type { WebParts } from '../listener.ts';
import { ReaderThread } from '../reader-thread.ts';
import type { ReadyFile } from './downloads.ts';
import type { FileRequest } from './files.ts';

const CHUNK_BYTES = 64 * 1024;

/** It has a thread of its own, so that charts do not wait for it, and its memory is given back. */
export async function prepareText(
  { source, clock }: WebParts,
  request: FileRequest,
  stem: string,
  dropped: AbortSignal,
): Promise<ReadyFile> {
  const reader = new ReaderThread(source.history, clock);
  dropped.addEventListener('abort', () => void reader.close());
  const encoded = await reader.run('file', request).finally(() => reader.close());
  const form = request.kind === 'report' ? 'html' : 'csv';
  return {
    name: `${stem}.${form}`,
    type: `text/${form}; charset=utf-8`,
    bytes: encoded.length,
    isEncoded: true,
    read: () => Readable.from([encoded]),
  };
}

/** The file has no name on the disk, so its space comes back when it is closed, or when the service ends. */
export async function prepareBackup(
  parts: WebParts & { siteFile: string; dataFolder: string },
  dropped: AbortSignal,
): Promise<ReadyFile> {
  await parts.gateway.store.commit();
  const handle = await makeBackup(parts, parts.dataFolder, (path) => open(path));
  const { size } = await handle.stat();
  // A slow phone may still be fetching it when it is dropped.
  let users = 1;
  const release = (): void => {
    users -= 1;
    if (users === 0) void handle.close().catch(() => {});
  };
  if (dropped.aborted) release();
  else dropped.addEventListener('abort', release);
  return {
    name: `${gatewayName(parts.gateway.site)} ${isoTime(parts.clock.wallMs()).slice(0, 10)}.backup`,
    type: 'application/octet-stream',
    bytes: size,
    isEncoded: false,
    read() {
      users += 1;
      return Readable.from(chunksOf(handle, size), { objectMode: false }).once('close', release);
    },
  };
}

/** A file's own stream would close it, and a phone may fetch a download twice. */
async function* chunksOf(handle: FileHandle, size: number): AsyncGenerator<Buffer> {
  for (let position = 0; position < size; position += CHUNK_BYTES) {
    const { buffer, bytesRead } = await handle.read({ buffer: Buffer.alloc(CHUNK_BYTES), position });
    yield buffer.subarray(0, bytesRead);
  }
}
