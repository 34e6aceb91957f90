import { type Advice, NO_ADVICE } from './advice.ts';
import { type Airing, initialAiring } from './airing.ts';
import { type Diagnosis, firstDiagnosis } from './diagnosis.ts';
import { NO_DRAUGHT } from './draught.ts';
import { type Excursions, NO_EXCURSIONS } from './excursions.ts';
import type { HeatLoss } from './heat-loss.ts';
import { type HeatingMemory, INITIAL_HEATING } from './heating.ts';
import type { Knowledge } from './learning/knowledge.ts';
import { firstObservation, type Observation } from './learning/observer.ts';
import type { MinimumAir } from './minimum-air.ts';
import { type Needs, NO_NEEDS } from './needs.ts';
import type { Shading } from './shading.ts';

/** What the law carries from one decision to the next. It holds no mode. */
export interface Memory {
  observation: Observation;
  diagnosis: Diagnosis;
  heatLoss: HeatLoss | undefined;
  excursions: Excursions;
  needs: Needs;
  airing: Airing;
  heating: HeatingMemory;
  advice: Advice;
  shading: Shading | undefined;
  frost: boolean;
  unknownWeatherLimit: MinimumAir | undefined;
  wasLocked: boolean;
}

/** `opening` is where the window was left, so that a restart does not move it. */
export function initialMemory(opening: number, knowledge: Knowledge): Memory {
  return {
    observation: firstObservation(knowledge),
    diagnosis: firstDiagnosis(knowledge),
    heatLoss: undefined,
    excursions: NO_EXCURSIONS,
    needs: NO_NEEDS,
    airing: initialAiring(opening),
    heating: INITIAL_HEATING,
    advice: NO_ADVICE,
    shading: undefined,
    frost: false,
    unknownWeatherLimit: undefined,
    wasLocked: false,
  };
}

export function withoutRefusedDraught(memory: Memory): Memory {
  return { ...memory, needs: { ...memory.needs, draught: NO_DRAUGHT } };
}
