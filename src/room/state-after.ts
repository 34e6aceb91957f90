import type { Overrides } from './overrides.ts';
import type { Reading } from './reading-net.ts';
import type { DecisionOutcome } from './room-class.ts';
import type { RoomState } from './room-state.ts';

/** A decided reading, as everyone outside the room sees it. */
export function stateAfter(
  { conditions, decision, settings, outputs }: Reading,
  { mode, alarms, opening }: DecisionOutcome,
  overrides: Overrides,
  wallMs: number,
): RoomState {
  const { override, heatToC, isQuiet, shade = null, isBoosted } = overrides.state;
  const { advice } = decision.memory;
  const unit = outputs.plant.airUnit?.status();
  return {
    wallMs,
    co2: conditions.co2Ppm ?? null,
    temperature: conditions.temperatureC ?? null,
    humidity: conditions.humidityPercent ?? null,
    window: settings.window ? opening : null,
    heating: settings.hasHeating ? decision.heating : null,
    fan: settings.fan || unit ? decision.fan : null,
    shade: outputs.shades.panes[0]?.target,
    shadeUntilWallMs: shade === null ? undefined : (overrides.endOf('shadeEnd') ?? undefined),
    boostUntilWallMs: isBoosted ? (overrides.endOf('boostEnd') ?? undefined) : undefined,
    awayUntilWallMs: overrides.awayUntilWallMs,
    presence: overrides.state.presence ?? undefined,
    presenceUntilWallMs: overrides.presenceUntilWallMs,
    airUnit: unit?.speed,
    bypass: unit?.isBypassed,
    mode,
    reason: decision.reason,
    alarms,
    overrideUntilWallMs: override && !conditions.hazards.fire ? overrides.endOf('expiry') : null,
    heatToC: settings.hasHeating ? settings.comfort.heatToC : null,
    heatUntilWallMs: heatToC ? overrides.endOf('heatEnd') : null,
    quiet: conditions.isQuiet,
    quietUntilWallMs: isQuiet ? overrides.endOf('quietEnd') : null,
    locked: conditions.isLocked,
    windowOpen: conditions.contact?.isOpen ?? null,
    advice: settings.window?.isManual ? { action: advice.action, followed: advice.followed } : null,
    preferences: overrides.preferences.current,
  };
}
