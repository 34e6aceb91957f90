import { statfs } from 'node:fs/promises';
import type { DiskUsage } from '../store/segments/segment.ts';
import { DAY_MS, HOUR_MS } from '../time/clock.ts';

const MEGABYTE = 1024 * 1024;
const NOTICE_MS = 90 * DAY_MS;
/** Pages are never quite full, and rows have keys. */
const BYTES_ON_DISK_PER_SEALED_BYTE = 1.3;
const MIN_SPARE_BYTES = 16 * 1024;

/** History grows no further into what the rest of the system needs. */
function floorBytes({ diskBytes }: DiskUsage): number {
  return Math.min(32 * MEGABYTE, 0.02 * diskBytes);
}

/** Below this the alarm is raised, and only the rooms' history may grow. */
function reserveBytes(diskBytes: number): number {
  return Math.min(500 * MEGABYTE, 0.1 * diskBytes);
}

export const DISK_IS_SHORT = "the disk's last room is kept for the rooms' history";

/** Guards what outsiders write, which must never be why an hour is evicted. A failing disk has its own alarm. */
export function isDiskShort(folder: string): Promise<boolean> {
  return statfs(folder).then(
    ({ bavail, blocks, bsize }) => bavail * bsize < reserveBytes(blocks * bsize),
    () => false,
  );
}

/** Says how much more may be written in a folder without nearing the alarm. It is negative once that is near. */
export async function spareBytesIn(folder: string): Promise<number> {
  const { bavail, blocks, bsize } = await statfs(folder);
  return bavail * bsize - 2 * reserveBytes(blocks * bsize);
}

export function isFull(survey: DiskUsage): boolean {
  return survey.freeDiskBytes < floorBytes(survey);
}

/**
 * Eviction makes room for the next hour and no more, and keeps that room inside the database. So history holds
 * its size, one hour out for one in, and a program that fills the disk cannot feed on it.
 */
export function mustEvict(survey: DiskUsage): boolean {
  return isFull(survey) && survey.spareBytes < Math.max(MIN_SPARE_BYTES, survey.unsealedBytes);
}

/** `growsForMs` is how long history has yet to grow before retention holds it steady. */
export function isFilling(survey: DiskUsage, growsForMs: number, wasFilling: boolean): boolean {
  const { freeDiskBytes, spareBytes, diskBytes, sealedBytesPerHour } = survey;
  const hours = Math.min(NOTICE_MS, growsForMs) / HOUR_MS;
  const growthBytes = hours * sealedBytesPerHour * BYTES_ON_DISK_PER_SEALED_BYTE - spareBytes;
  const marginBytes = Math.max(reserveBytes(diskBytes), growthBytes + floorBytes(survey));
  // It clears a little later than it is raised, so that it does not flicker.
  return freeDiskBytes < marginBytes * (wasFilling ? 1.1 : 1);
}
