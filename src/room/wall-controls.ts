import type { Log } from '../common/log.ts';
import type { Decision } from '../control/law.ts';
import { MINUTE_MS } from '../time/clock.ts';
import { logCommand, logRefusal } from './command-log.ts';
import type { Outputs, RoomManualChange } from './outputs.ts';
import type { Overrides } from './overrides.ts';

interface WallControlParts {
  name: string;
  log: Log;
  outputs: Outputs;
  overrides: Overrides;
  /** Gives the room's latest decision. */
  decision(): Decision;
  /** Gives how long a press holds, which a reload may change. */
  minutes(): number;
}

/** Turns what people do in the room itself, at its button, a cover's switch or a valve's dial, into overrides. */
export class WallControls {
  constructor(private readonly parts: WallControlParts) {}

  pressButton(): void {
    const { outputs, overrides, decision } = this.parts;
    if (outputs.windows.panes.length === 0) return;
    const opening = overrides.state.override?.opening ?? decision().window;
    this.takeOverride({ opening: opening ? 0 : 1 }, 'its button');
  }

  follow(change: RoomManualChange): void {
    const { outputs, decision } = this.parts;
    const cover = 'shade' in change ? 'its shade' : 'a window';
    const isTaken = this.takeOverride(
      change,
      'heatToC' in change ? "its valve's own dial" : `${cover}'s own switch`,
    );
    const { heater } = outputs;
    if (!isTaken || !heater || !('heatToC' in change)) return;
    // The person has moved the valve already, so a minimum time would only set it back on them.
    if (decision().heating === 1 && !heater.isOn) heater.force();
    else if (decision().heating === 0) heater.stop();
  }

  /** An override while nothing may move is dropped, or it would run later with nobody expecting it. */
  private takeOverride(change: RoomManualChange, source: string): boolean {
    const { name: target, log, overrides, decision } = this.parts;
    const minutes = this.parts.minutes();
    if (decision().memory.wasLocked || overrides.isLocked) {
      logRefusal(log, { target, source }, 'The room is under a service lock or the fire input.');
      return false;
    }
    const command = 'opening' in change ? { window: change.opening } : change;
    logCommand(log, { target, command: { ...command, minutes }, source });
    if ('opening' in change) overrides.override(change.opening, minutes * MINUTE_MS);
    else if ('shade' in change) overrides.askForShade(change.shade, minutes * MINUTE_MS);
    else overrides.askForHeat(change.heatToC, minutes * MINUTE_MS);
    return true;
  }
}
