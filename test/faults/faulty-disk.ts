import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CYCLE_SUMMARISER } from '../../src/history/summariser.ts';
import { DatabaseFile } from '../../src/store/sqlite/database-file.ts';
import { type Batch, historyThrough } from '../../src/store/storage.ts';
import { type Clock, sleep } from '../../src/time/clock.ts';

/** `unsynced` keeps a write yet reports that it failed, as when only the flush does. */
export const DISK_FAULTS = ['failing', 'readOnly', 'unsynced', 'slow', 'hung'] as const;

const DEFAULT_MS = 4;
const SLOW_MS = 8000;
const HUNG_POLL_MS = 5000;
/** Fixed, so that nothing depends on how full this machine's disk is. */
const ROOM = { freeDiskBytes: 2 ** 34, diskBytes: 2 ** 35 };
/** Flushes would take most of a run's time, and in virtual time they prove nothing. */
const SCRATCH = existsSync('/dev/shm') ? '/dev/shm' : tmpdir();

/** Real SQLite that answers as the storage thread does: in order, and a while later. */
export class FaultyDisk {
  fault: (typeof DISK_FAULTS)[number] | undefined;
  /** By the present process. */
  hasBeenRead = false;
  waitingCalls = 0;
  readonly folder = mkdtempSync(join(SCRATCH, 'casement-'));
  readonly file = new DatabaseFile(join(this.folder, 'casement.db'), CYCLE_SUMMARISER);

  constructor(private readonly onWritten: (batch: Batch) => void = () => {}) {}

  /** A call is done halfway to its answer, so a crash can come on either side of a commit. */
  mount(clock: Clock) {
    const { file } = this;
    let lastCall: Promise<unknown> = Promise.resolve();
    this.hasBeenRead = false;
    this.waitingCalls = 0;
    const perform = async (isWrite: boolean, work: () => unknown) => {
      const halfMs = (this.fault === 'slow' ? SLOW_MS : DEFAULT_MS) / 2;
      await sleep(clock, halfMs);
      while (this.fault === 'hung') await sleep(clock, HUNG_POLL_MS);
      const { fault } = this;
      if (fault === 'failing') throw new Error('disk I/O error');
      if (fault === 'readOnly' && isWrite) throw new Error('attempt to write a readonly database');
      const result = work();
      await sleep(clock, halfMs);
      if (fault === 'unsynced' && isWrite) throw new Error('disk I/O error');
      return result;
    };
    const call = (isWrite: boolean, work: () => unknown) => {
      this.waitingCalls += 1;
      const answer = lastCall.then(() => perform(isWrite, work)).finally(() => (this.waitingCalls -= 1));
      lastCall = answer.catch(() => {});
      return answer;
    };
    return {
      history: historyThrough((method, args) => call(false, () => file.lookUp(method, args))),
      upkeep: {
        seal: (...args) => call(true, () => file.seal(...args)),
        digestOlder: (stream) => call(false, () => file.digestOlder(stream)),
        survey: () => call(false, () => ({ ...file.survey(), ...ROOM })),
        purge: (segment) => call(true, () => file.purge(segment)),
        evict: (segment) => call(true, () => file.evict(segment)),
      },
      open: async () => {
        const snapshot = await call(false, () => file.open().snapshot);
        // Once the store has taken it all in.
        clock.after(0, () => (this.hasBeenRead = true));
        return snapshot;
      },
      write: (batch: Batch) =>
        call(true, () => {
          file.write(batch);
          this.onWritten(batch);
        }),
      read: (...args) => call(false, () => file.read(...args)),
      close: () => call(false, () => file.close()),
    };
  }

  remove() {
    this.file.close();
    rmSync(this.folder, { recursive: true });
  }
}
