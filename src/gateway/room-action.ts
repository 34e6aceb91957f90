import { InputError } from '../common/errors.ts';
import type { Room } from '../room/room.ts';
import { MINUTE_MS } from '../time/clock.ts';
import type { Command } from './command.ts';

/** What a command will do to a room. It throws at once if the room lacks the equipment. */
export function actionOn(
  { wishes, hasWindow, hasHeating }: Room,
  name: string,
  command: Command,
): () => void {
  if ('mode' in command) return () => wishes.release();
  const { window, heatToC, quiet, minutes } = command;
  if (window !== undefined && !hasWindow) throw new InputError(`Room ${name} has no window.`);
  if (heatToC !== undefined && !hasHeating) throw new InputError(`Room ${name} has no heating.`);
  const durationMs = minutes * MINUTE_MS;
  return () => {
    if (quiet !== undefined) wishes.setQuiet(quiet ? durationMs : undefined);
    if (heatToC !== undefined) wishes.askForHeat(heatToC, durationMs);
    if (window !== undefined) wishes.override(window, durationMs);
  };
}
