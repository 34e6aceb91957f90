import { type Alarm, alarm } from '../language/codes.ts';
import type { ColdCause, HeldBackCause, HotCause, StaleCause } from '../language/english-alarms.ts';
import type { Reading } from './reading-net.ts';

/** Adds the alarms for the room itself, each with its likeliest cause. */
export function addExcursionAlarms(alarms: Alarm[], reading: Reading): void {
  const { stale, cold, hot } = reading.decision.memory.excursions;
  if (stale?.isLasting) alarms.push(alarm('air-stale', heldBackCause(reading) ?? staleCause(reading)));
  if (cold?.isLasting) alarms.push(alarm('too-cold', coldCause(reading)));
  if (hot?.isLasting) alarms.push(alarm('too-hot', hotCause(reading), reading.settings.hasHeating));
}

function heldBackCause({ decision, outputs }: Reading): HeldBackCause | undefined {
  if (outputs.windows.fault) return 'window-fault';
  return decision.window === 1 ? undefined : decision.authority;
}

function staleCause({ settings, conditions, decision, outputs }: Reading): StaleCause {
  const { diagnosis, airing, needs } = decision.memory;
  if (outputs.fan?.fault) return 'fan-fault';
  if (!settings.window && !settings.fan) return 'no-outputs';
  if (conditions.use.minutesUntil > 0 && !needs.hasVisitors) return 'unused';
  if (settings.window?.isManual) return 'manual';
  if (diagnosis.window?.hasFailed) return 'ineffective';
  return airing.limit?.cause === 'chilled' ? 'chilled' : 'capacity';
}

function coldCause({ settings, conditions, decision, outputs }: Reading): ColdCause {
  if (conditions.hazards.fire) return 'fire';
  if (conditions.contact?.strayMs !== undefined) return 'window-open';
  if (decision.authority === 'occupant' && decision.window) return 'occupant';
  if (!settings.hasHeating) return 'no-heating';
  if (outputs.heater?.fault ?? outputs.plant.boiler.fault) return 'heating-fault';
  if (decision.memory.diagnosis.heating?.hasFailed) return 'ineffective';
  return outputs.plant.heatBudget ? 'budget' : 'capacity';
}

function hotCause(reading: Reading): HotCause {
  const { settings, conditions, decision, outputs } = reading;
  const { temperatureC = 0, outdoor, use } = conditions;
  if (outputs.heater?.fault) return 'heating-fault';
  const heldBack = heldBackCause(reading);
  if (heldBack) return heldBack;
  if ((outdoor.temperature ?? 0) > temperatureC - 1) return 'hot-outdoors';
  if (!settings.window) return 'no-window';
  return decision.memory.airing.limit?.cause === 'empty' || use.minutesUntil > 0 ? 'empty' : 'capacity';
}
