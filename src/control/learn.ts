import { followHeatDemand } from './blind-heating.ts';
import { type Conditions, changedTo, type RoomSettings, recoveryOf } from './conditions.ts';
import { type Diagnosis, diagnose, unlearn } from './diagnosis.ts';
import type { Knowledge } from './learning/knowledge.ts';
import { observe } from './learning/observer.ts';
import type { Memory } from './memory.ts';

const EVERY_PANE_OVER_LIMIT_PPM = 200;

/** Learns from the time since the last decision, unless what the outputs did then is uncertain. */
export function learn(
  rated: RoomSettings,
  settings: RoomSettings,
  conditions: Conditions,
  before: Memory,
): Pick<Memory, 'observation' | 'diagnosis'> {
  const outputs = changedTo(
    before.airing.outputs,
    before.airing.outputs.opening,
    conditions.airUnit?.speed ?? before.airing.outputs.fan,
  );
  const isManual = settings.window?.isManual === true;
  const mayBeOpen =
    before.wasLocked ||
    conditions.contact?.strayMs !== undefined ||
    (isManual && (before.advice.action === 'open' || before.needs.isDamp));
  const isAsCommanded = !conditions.hasFault && !mayBeOpen && !before.diagnosis.window?.hasFailed;
  const acting = {
    opening: isManual ? 0 : outputs.opening,
    fan: outputs.fan,
    shade: before.shading?.position ?? before.observation.shade,
    needsEveryPane: needsEveryPane(settings, conditions, before),
    // A room that airing chills may have a sensor that reads high.
    teachesAir: isAsCommanded && !conditions.isCo2Flat && before.airing.limit?.cause !== 'chilled',
    teachesWarmth: isAsCommanded && !before.diagnosis.heating?.hasFailed,
  };
  const observation = observe(rated, conditions, acting, before.observation);
  if (isHeatingSound(settings, conditions, before.diagnosis) && !before.heatLoss?.isExcessive)
    observation.knowledge.heatDemand = followHeatDemand(settings, conditions, observation, outputs);
  const diagnosis = diagnose(
    settings,
    conditions,
    observation,
    isManual ? acting : outputs,
    before.diagnosis,
  );
  observation.knowledge = unlearn(observation.knowledge, diagnosis, before.diagnosis);
  return { observation, diagnosis };
}

/** The fan as it really is: with the flow that the room has learned, and no recovery while it is bypassed. */
export function asDelivered(
  rated: RoomSettings,
  conditions: Conditions,
  { airflow }: Knowledge,
): RoomSettings {
  const { fan } = rated;
  if (!fan) return rated;
  return {
    ...rated,
    fan: {
      ...fan,
      airPerHour: fan.airPerHour * airflow.fanShare.mean,
      heatRecovery: recoveryOf(rated, conditions),
    },
  };
}

/** Once the sheltered windows are not enough, the wet ones share the airing until the air is fresh again. */
function needsEveryPane(
  { comfort, window }: RoomSettings,
  { co2Ppm = 0 }: Conditions,
  { airing, observation }: Memory,
): boolean {
  if (observation.facades.paneShares)
    return (
      airing.outputs.opening === window?.maxOpening && co2Ppm > comfort.co2Ppm + EVERY_PANE_OVER_LIMIT_PPM
    );
  return observation.facades.isEveryPaneNeeded && airing.outputs.opening > 0;
}

export function isHeatingSound(
  { hasHeating }: RoomSettings,
  { hasFault }: Conditions,
  { heating }: Diagnosis,
): boolean {
  return hasHeating && !hasFault && !heating?.hasFailed;
}
