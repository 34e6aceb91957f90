import { resolve } from 'node:path';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { gatewayName, type Site } from '../config/site.ts';
import { type Alarm, alarm } from '../language/codes.ts';
import { Archive, cursorOf } from '../store/archive.ts';
import { FileSink } from '../store/file-sink.ts';
import type { Store } from '../store/store.ts';
import { HOUR_MS, isoTime, SECOND_MS } from '../time/clock.ts';
import { CYCLE_STREAM, ROOM_CYCLES_PER_BATCH, wordedCycle } from './cycle-record.ts';
import { folderDestination } from './destinations.ts';

/** Copies cycle records to compressed files, about hourly: small batches would compress badly and wear the card. */
export class FolderArchive {
  fault: Alarm | undefined;
  private readonly archive: Archive;

  constructor(
    archiveFolder: string,
    site: () => Site,
    { store, dataFolder, log }: { store: Store; dataFolder: string; log: Log },
  ) {
    const name = folderDestination(archiveFolder);
    const files = new FileSink({
      folder: resolve(dataFolder, archiveFolder),
      name: encodeURIComponent(gatewayName(site())),
    });
    const cursor = cursorOf(store, name);
    this.archive = new Archive(store, {
      name,
      stream: CYCLE_STREAM,
      get batchSize() {
        return batchSizeOf(site());
      },
      isReady: () => store.lastSequence - (cursor.get() ?? 0) >= batchSizeOf(site()),
      send: async (records) => {
        await files.write(
          records.map(({ sequence, wallMs, body }) => ({
            sequence,
            time: isoTime(wallMs),
            ...wordedCycle(body),
          })),
        );
        this.fault = undefined;
      },
      onFailure: (error) => {
        if (!this.fault)
          log.warn(`History cannot be archived, and will be tried again: ${messageOf(error)}.`);
        this.fault = alarm('history-at-risk', 'archive-failed', archiveFolder);
      },
    });
  }

  close(): Promise<void> {
    return this.archive.close();
  }
}

function batchSizeOf({ rooms, cycleSeconds }: Site): number {
  const cyclesPerHour = HOUR_MS / (cycleSeconds * SECOND_MS);
  return Math.ceil(Math.min(ROOM_CYCLES_PER_BATCH / Object.keys(rooms).length, cyclesPerHour));
}
