import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import type { Site } from '../config/site.ts';
import { type Alarm, alarm } from '../language/codes.ts';
import type { Registry } from '../lifecycle/registry.ts';
import { cursorOf } from '../store/archive.ts';
import type { DiskUsage, Segment, Upkeep } from '../store/segments/segment.ts';
import type { Store } from '../store/store.ts';
import {
  type Clock,
  DAY_MS,
  every,
  HOUR_MS,
  isoTime,
  MINUTE_MS,
  SECOND_MS,
  type Timer,
  waitAtMost,
} from '../time/clock.ts';
import { CYCLE_STREAM } from './cycle-record.ts';
import { destinationsOf } from './destinations.ts';
import { isFilling, isFull, mustEvict } from './disk-room.ts';
import { FolderArchive } from './folder-archive.ts';
import { SegmentNet } from './segment-net.ts';

/** An ordinary hour's few steps ride with a cycle's commit. Only a backlog has commits of its own. */
const STEPS_PER_COMMIT = 16;
const CLOSE_TIMEOUT_MS = 2 * SECOND_MS;

const FILLING = alarm('history-at-risk', 'disk-filling');
const FULL = alarm('history-at-risk', 'disk-full');

interface KeeperParts {
  dataFolder: string;
  store: Store;
  upkeep: Upkeep;
  clock: Clock;
  log: Log;
}

/** Runs the segment net. It remembers nothing that the database does not, so a restart takes up where it stopped. */
export class HistoryKeeper {
  private net: SegmentNet;
  private folder: FolderArchive | undefined;
  private readonly rounds: Timer;
  private round: Promise<void> | undefined;
  private isClosed = false;
  private diskWarning: Alarm | undefined;
  private damagedRecords = 0;

  constructor(
    private site: Site,
    private readonly parts: KeeperParts,
  ) {
    [this.net, this.folder] = this.openDestinations();
    this.rounds = every(parts.clock, MINUTE_MS, () => void this.tend());
  }

  /** A change of destinations replaces it. */
  get registry(): Registry {
    return this.net.registry;
  }

  /** The alarm, while history is in danger. It stays the same as long as its cause does. */
  get warning(): Alarm | undefined {
    return this.diskWarning ?? this.folder?.fault;
  }

  reconfigure(site: Site): void {
    const before = destinationsOf(this.site);
    this.site = site;
    if (isDeepStrictEqual(before, destinationsOf(site))) return;
    void this.folder?.close();
    [this.net, this.folder] = this.openDestinations();
  }

  /** Does all that is due, as it does by itself each minute. It never rejects. */
  tend(): Promise<void> {
    this.round ??= this.catchUp()
      .catch((error: unknown) => {
        // A failing disk has its own alarm.
        if (!this.parts.store.fault) this.parts.log.warn(`History's upkeep failed: ${messageOf(error)}.`);
      })
      .finally(() => {
        this.round = undefined;
      });
    return this.round;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.rounds.cancel();
    await waitAtMost(this.parts.clock, CLOSE_TIMEOUT_MS, Promise.all([this.round, this.folder?.close()]));
  }

  private openDestinations(): [SegmentNet, FolderArchive | undefined] {
    const { archiveFolder } = this.site.history;
    return [
      new SegmentNet(destinationsOf(this.site), (name) => cursorOf(this.parts.store, name).get() ?? 0),
      archiveFolder === undefined ? undefined : new FolderArchive(archiveFolder, () => this.site, this.parts),
    ];
  }

  private async catchUp(): Promise<void> {
    this.net.takeConfirmations();
    for (let steps = 1; !this.isClosed && (await this.step()); steps += 1) {
      if (steps % STEPS_PER_COMMIT === 0) await this.parts.store.commit();
    }
  }

  /** Takes the step that costs history least, and says whether there was one. */
  private async step(): Promise<boolean> {
    const { upkeep } = this.parts;
    const survey = await upkeep.survey();
    const { history, cycleSeconds } = this.site;
    const { oldest } = survey;
    const keptMs = survey.recordedMs - (oldest?.recordedMs ?? 0);
    const growsForMs = Math.max(0, (history.keepDays ?? Number.POSITIVE_INFINITY) * DAY_MS - keptMs);
    this.warn(survey, growsForMs);

    if (oldest && growsForMs === 0 && (await this.net.purge(oldest, () => upkeep.purge(oldest)))) return true;
    const sealed = await upkeep.seal(CYCLE_STREAM, cycleSeconds * SECOND_MS);
    if (sealed) this.net.add(sealed);
    else if (oldest && mustEvict(survey)) await this.evict(oldest);
    // Digests only save time, so they get no room that history needs.
    else return !this.diskWarning && upkeep.digestOlder(CYCLE_STREAM);
    return true;
  }

  private async evict(segment: Segment): Promise<void> {
    const abandoned = await this.net.evict(segment, () => this.parts.upkeep.evict(segment));
    const unsent = abandoned.length > 0 ? ` It never reached ${abandoned.join(' or ')}.` : '';
    this.parts.log.warn(
      `The hour from ${isoTime(segment.hour * HOUR_MS)} was deleted to make room.${unsent}`,
    );
  }

  private warn(survey: DiskUsage, growsForMs: number): void {
    if (survey.oldest && isFull(survey)) this.diskWarning = FULL;
    else
      this.diskWarning = isFilling(survey, growsForMs, this.diskWarning !== undefined) ? FILLING : undefined;
    if (survey.damagedRecords > this.damagedRecords)
      this.parts.log.warn(`${survey.damagedRecords} old record(s) cannot be read. The disk may be failing.`);
    this.damagedRecords = survey.damagedRecords;
  }
}
