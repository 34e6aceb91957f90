import { InputError } from '../common/errors.ts';
import { reasonText } from '../language/render.ts';
import type { Room } from '../room/room.ts';
import { MINUTE_MS } from '../time/clock.ts';
import type { Command, CommandAnswer } from './command.ts';

/** What a command will do to a room. It throws at once if the room lacks the equipment. */
export function actionOn(room: Room, name: string, command: Command): () => void {
  const { overrides, hasWindow, hasHeating } = room;
  if ('mode' in command) return () => overrides.release();
  const { window, heatToC, quiet, minutes } = command;
  if (window !== undefined && !hasWindow) throw new InputError(`Room ${name} has no window.`);
  if (heatToC !== undefined && !hasHeating) throw new InputError(`Room ${name} has no heating.`);
  const durationMs = minutes * MINUTE_MS;
  return () => {
    const before = room.state;
    if (quiet !== undefined) overrides.setQuiet(quiet ? durationMs : undefined);
    if (heatToC !== undefined) overrides.askForHeat(heatToC, durationMs);
    if (window !== undefined) overrides.override(window, durationMs);
    // An override that is only prolonged prompts no decision, yet the state must show its new end.
    if (room.state === before) room.decideNow();
  };
}

/** A window command cannot wait for the motors to be freed, as it would then move them on someone unawares. */
export function refusalOf(room: Room, name: string, command: Command): string | undefined {
  if ('mode' in command || command.window === undefined) return undefined;
  if (isFireInputOn(room)) return `The fire input is on, so no window in room ${name} may be moved.`;
  if (room.overrides.isLocked) return `Room ${name} is locked for service, so its windows may not be moved.`;
  return undefined;
}

/** Compares what a command asked with what the room has decided since. */
export function answerTo(room: Room, command: Command): CommandAnswer {
  const { state } = room;
  if (!state || 'mode' in command) return {};
  const isWindowHeld =
    state.mode === 'safety' && command.window !== undefined && (state.window ?? 0) < command.window;
  const isHeatHeld = command.heatToC !== undefined && isFireInputOn(room);
  return isWindowHeld || isHeatHeld ? { heldBack: reasonText(state.reason) } : {};
}

function isFireInputOn({ state }: Room): boolean {
  return state?.alarms.some(({ code }) => code === 'fire') ?? false;
}
