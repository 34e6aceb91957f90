import { switchLatchOff } from '../actuators/open.ts';
import { messageOf } from '../common/errors.ts';
import { type Log, safetyLog } from '../common/log.ts';
import type { Ports } from '../drivers/ports.ts';
import type { Holders } from '../room/service-locks.ts';
import {
  joined,
  type LastStop,
  NO_PINS,
  type PinMap,
  readPinMap,
  savePinMap,
  switchOff,
  unheld,
  without,
} from './pin-map.ts';

/** Keeps the pin map for `safe-state`, and switches off the outputs that leave the site file. */
export class OutputKeeper {
  /** Every output that may be on. */
  known: PinMap;

  constructor(
    private readonly dataFolder: string,
    private readonly ports: Ports,
    private readonly log: Log,
  ) {
    this.known = this.attempt(() => readPinMap(dataFolder)) ?? NO_PINS;
  }

  /** Call it before `map` is used. What fails to go off stays in the file. */
  adopt(map: PinMap): void {
    const left = without(this.known, map);
    const failures = switchOff(left.outputs);
    for (const { error } of failures) this.warnStillOn(error);
    this.known = joined(map, { outputs: failures.map(({ output }) => output), channels: left.channels });
    this.save();
    for (const channel of left.channels) {
      switchLatchOff(channel, this.ports).then(
        () => {
          this.known = { ...this.known, channels: this.known.channels.filter((kept) => kept !== channel) };
          this.save();
        },
        (error: unknown) => this.warnStillOn(error),
      );
    }
  }

  /** This serves `safe-state`, which cannot reach a line that this process holds. Returns the pins that are off. */
  switchAllOff(notes: Holders): number[] {
    return unheld(this.known, notes)
      .filter((output) => switchOff([output]).length === 0)
      .map(({ pin }) => pin);
  }

  /** Tells the `safe-state` that follows a stop which remote outputs are left for it. */
  noteStop(lastStop: LastStop): void {
    if (!this.known.hasRemote) return;
    this.known = { ...this.known, lastStop };
    this.save();
  }

  private warnStillOn(error: unknown): void {
    safetyLog(this.log).warn(`An output that left the site file may still be on. ${messageOf(error)}`);
  }

  private save(): void {
    this.attempt(() => savePinMap(this.dataFolder, this.known));
  }

  private attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      this.log.warn(`Could not keep the pin map for safe-state: ${messageOf(error)}.`);
      return undefined;
    }
  }
}
