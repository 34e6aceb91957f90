import { Listeners } from '../common/listeners.ts';
import { roundTo } from '../common/numbers.ts';
import { CYCLE_STREAM, type CycleRecord } from '../history/cycle-record.ts';
import type { Plant } from '../plant/plant.ts';
import { RunningMean } from '../room/running-mean.ts';
import type { Store } from '../store/store.ts';
import { type Clock, every, MINUTE_MS, SECOND_MS, type Timer } from '../time/clock.ts';
import type { RoomSet } from './room-set.ts';

/** Rooms plan by the minute, however seldom they are recorded. */
export const MAX_UNDECIDED_MS = MINUTE_MS;

interface CycleParts {
  roomSet: RoomSet;
  plant: Plant;
  store: Store;
  clock: Clock;
  run: string;
  keepsHistory: boolean;
}

/** The gateway's beat: each round has the rooms decide, and each cycle also records them. */
export class Cycles {
  readonly cycleListeners = new Listeners<[CycleRecord]>();
  readonly roundListeners = new Listeners();
  private readonly timers: Timer[] = [];
  private readonly runningMean: RunningMean;
  private count = 0;

  constructor(private readonly parts: CycleParts) {
    this.runningMean = new RunningMean(parts.store);
  }

  get isRunning(): boolean {
    return this.timers.length > 0;
  }

  /** A second call starts afresh, at a new length of cycle. */
  start(): void {
    const { clock, roomSet } = this.parts;
    const cycleMs = roomSet.site.cycleSeconds * SECOND_MS;
    this.stop();
    this.timers.push(every(clock, cycleMs, () => this.runCycle()));
    if (cycleMs > MAX_UNDECIDED_MS) this.timers.push(every(clock, MAX_UNDECIDED_MS, () => this.runRound()));
  }

  stop(): void {
    for (const timer of this.timers.splice(0)) timer.cancel();
  }

  /** All rooms share one record and one commit, to spare the SD card. */
  runCycle(): void {
    const { roomSet, store, clock, run, keepsHistory } = this.parts;
    this.tendBuilding();
    this.count += 1;
    const body: CycleRecord = {
      run,
      number: this.count,
      runningMeanC: this.runningMeanC(),
      awayUntilWallMs: roomSet.context.building.awayUntilWallMs,
      rooms: [],
    };
    for (const room of roomSet.rooms.values()) {
      const cycle = room.runCycle();
      if (cycle) body.rooms.push(cycle);
    }
    if (keepsHistory) store.append({ stream: CYCLE_STREAM, wallMs: clock.wallMs(), body });
    if (store.hasUnsavedChanges) store.commitSoon();
    this.cycleListeners.tell(body);
    if (body.rooms.length > 0) this.roundListeners.tell();
  }

  private runRound(): void {
    const { roomSet } = this.parts;
    this.tendBuilding();
    for (const { sensorGroup } of roomSet.rooms.values()) sensorGroup.check();
    if (roomSet.decideEverywhere()) this.roundListeners.tell();
  }

  /** Reports judge overheating by it, so it is kept even where no room adapts to it. */
  private runningMeanC(): number | undefined {
    const { site, outdoor, context } = this.parts.roomSet;
    if (!site.outdoor) return undefined;
    const localMs = context.zone.localMs(context.clock.wallMs());
    this.runningMean.hear(localMs, outdoor.read().temperature);
    const meanC = this.runningMean.meanC(localMs);
    return meanC && roundTo(meanC, 100);
  }

  private tendBuilding(): void {
    this.parts.roomSet.outdoor.check();
    this.parts.plant.boiler.drive();
  }
}
