import { existsSync, rmSync, statfsSync, writeFileSync } from 'node:fs';

export const BALLAST_BYTES = 2 * 1024 * 1024;

export function diskRoom(path: string): { freeDiskBytes: number; diskBytes: number } {
  const { bavail, blocks, bsize } = statfsSync(path);
  return { freeDiskBytes: bavail * bsize, diskBytes: blocks * bsize };
}

/**
 * On a full disk even a deletion fails, as it must be logged first. This file holds room back for that.
 * Returns false if the disk cannot spare it.
 */
export function layBallast(path: string, freeDiskBytes: number): boolean {
  if (freeDiskBytes < 2 * BALLAST_BYTES) return false;
  if (!existsSync(path)) writeFileSync(path, Buffer.alloc(BALLAST_BYTES));
  return true;
}

/** Returns whether there was any. */
export function dropBallast(path: string): boolean {
  if (!existsSync(path)) return false;
  rmSync(path);
  return true;
}
