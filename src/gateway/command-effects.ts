import { InputError } from '../common/errors.ts';
import { alarmText, reasonText, refusals } from '../language/render.ts';
import type { Room } from '../room/room.ts';
import { DAY_MS, MINUTE_MS } from '../time/clock.ts';
import type { Command, CommandAnswer } from './command.ts';

/** Gives the part of a command that the room has the equipment for, if any. */
export function partFor({ settings }: Room, command: Command): Command | undefined {
  if (!('minutes' in command)) return command;
  const { id, minutes, window, shade, boost, heatToC, quiet, presence } = command;
  const asked = {
    window: settings.window ? window : undefined,
    shade: settings.shade ? shade : undefined,
    boost: settings.fan ? boost : undefined,
    heatToC: settings.hasHeating ? heatToC : undefined,
    quiet,
    presence,
  };
  return Object.values(asked).some((value) => value !== undefined) ? { id, minutes, ...asked } : undefined;
}

/** What a command will do to a room. It throws at once if the room lacks the equipment. */
export function actionOn(room: Room, name: string, command: Command, isPersonal: boolean): () => void {
  const { overrides, settings } = room;
  if ('mode' in command) return () => overrides.release();
  if ('end' in command) return () => overrides.end(command.end);
  if ('days' in command) {
    return () => {
      const before = room.state;
      overrides.setAway(command.days * DAY_MS || undefined);
      if (room.state === before) room.decideNow();
    };
  }
  if ('reset' in command) {
    return () => {
      overrides.preferences.reset();
      room.decideNow();
    };
  }
  const { window, shade, boost, heatToC, quiet, presence, minutes } = command;
  if (window !== undefined && !settings.window) throw new InputError(`Room ${name} has no window.`);
  if (heatToC !== undefined && !settings.hasHeating) throw new InputError(`Room ${name} has no heating.`);
  if (shade !== undefined && !settings.shade) throw new InputError(`Room ${name} has no shade.`);
  if (boost !== undefined && !settings.fan) throw new InputError(`Room ${name} has no fan or air unit.`);
  const durationMs = minutes * MINUTE_MS;
  return () => {
    const before = room.state;
    if (quiet !== undefined) overrides.setQuiet(quiet ? durationMs : undefined);
    if (presence !== undefined) overrides.setPresence(presence, durationMs);
    if (heatToC !== undefined) overrides.askForHeat(heatToC, durationMs, isPersonal);
    if (window !== undefined) overrides.override(window, durationMs, isPersonal);
    if (shade !== undefined) overrides.askForShade(shade, durationMs);
    if (boost !== undefined) overrides.setBoost(boost ? durationMs : undefined);
    // An override that is only prolonged prompts no decision, yet the state must show its new end.
    if (room.state === before) room.decideNow();
  };
}

/** A command to a motor cannot wait for the motors to be freed, as it would then move them on someone unawares. */
export function refusalOf(room: Room, label: string, command: Command): string | undefined {
  if (!('minutes' in command)) return undefined;
  const { window, shade, boost } = command;
  if (window === undefined && shade === undefined && !boost) return undefined;
  const motor = window === undefined ? (boost ? 'fan' : 'shade') : 'window';
  if (isFireInputOn(room)) return refusals().fire(label, motor);
  return room.overrides.isLocked ? refusals().locked(label, motor) : undefined;
}

/** Compares what a command asked with what the room has decided since. */
export function answerTo(room: Room, command: Command): CommandAnswer {
  const { state } = room;
  const isHeldByBms = 'mode' in command && state?.mode === 'override' && room.overrides.bms !== undefined;
  if (isHeldByBms) return { heldBack: reasonText(state.reason) };
  if (!state || !('minutes' in command)) return {};
  const isWindowHeld =
    state.mode === 'safety' && command.window !== undefined && (state.window ?? 0) < command.window;
  const isHeatHeld = command.heatToC !== undefined && isFireInputOn(room);
  const isShadeHeld = (state.shade ?? 0) < (command.shade ?? 0);
  const isBoostHeld = command.boost && state.fan !== 1;
  const unit = isBoostHeld && state.alarms.find(({ code }) => code.startsWith('air-unit-'));
  if (unit) return { heldBack: alarmText(unit) };
  return isWindowHeld || isHeatHeld || isShadeHeld || isBoostHeld
    ? { heldBack: reasonText(state.reason) }
    : {};
}

function isFireInputOn({ state }: Room): boolean {
  return state?.alarms.some(({ code }) => code === 'fire') ?? false;
}
