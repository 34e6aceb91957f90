import type { Advice } from './advice.ts';
import type { OutputLimits } from './authority.ts';
import type { Conditions, RoomSettings } from './conditions.ts';
import type { Observation } from './learning/observer.ts';
import type { Needs } from './needs.ts';

/** What every airing strategy works from. */
export interface AiringInputs {
  settings: RoomSettings;
  conditions: Conditions;
  observation: Observation;
  needs: Needs;
  advice: Advice;
  limits: OutputLimits;
}
