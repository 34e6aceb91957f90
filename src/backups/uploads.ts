import { hash } from 'node:crypto';
import { chownSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { syncFolderSync } from '../common/durable-file.ts';
import { codeOf } from '../common/errors.ts';
import { withoutRootFor } from '../common/service-account.ts';
import { uploadFolderIn } from '../config/editor/uploads.ts';
import type { BackupManifest } from '../history/backup-file.ts';

/** This is how a site file names an upload: by its digest, in the folder of the gateway that took it. */
const UPLOAD_PATH = /"[^"\n]*\/uploads\/([\da-f]{64}\.ics)"/g;

/** Gives the uploaded calendars that a site file names, in base64. One that is already lost must not stop a backup. */
export function readUploads(dataFolder: string, siteText: string): string[] {
  const names = new Set([...siteText.matchAll(UPLOAD_PATH)].map(([, name]) => name as string));
  return [...names].flatMap((name) => {
    const path = join(uploadFolderIn(dataFolder), name);
    try {
      return withoutRootFor(path, () => readFileSync(path, 'base64'));
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return [];
      throw error;
    }
  });
}

/** Puts a backup's uploads into a data folder, and returns the backup's site file with their new paths. */
export function restoreUploads(dataFolder: string, { siteText, uploads = [] }: BackupManifest): string {
  if (uploads.length === 0) return siteText;
  const folder = uploadFolderIn(dataFolder);
  const { uid, gid } = statSync(dataFolder);
  const restored = new Set<string | undefined>();
  const handOver = (path: string): void => {
    if (process.geteuid?.() === 0) chownSync(path, uid, gid);
  };
  withoutRootFor(folder, () => {
    if (mkdirSync(folder, { recursive: true })) handOver(folder);
    for (const bytes of uploads.map((base64) => Buffer.from(base64, 'base64'))) {
      const name = `${hash('sha256', bytes)}.ics`;
      const path = join(folder, name);
      rmSync(path, { force: true });
      writeFileSync(path, bytes, { flag: 'wx', mode: 0o640, flush: true });
      handOver(path);
      restored.add(name);
    }
    syncFolderSync(folder);
  });
  return siteText.replace(UPLOAD_PATH, (written, name: string) =>
    restored.has(name) ? JSON.stringify(join(folder, name)) : written,
  );
}
