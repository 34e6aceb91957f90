import type { StateClass, Step } from '../store/state-objects.ts';

/**
 * - `unwired`: no sensor has ever reported it.
 * - `holding`: it has ended, and may yet return.
 * - `lost`: its sensor fell silent while it was on.
 * - `unknown`: its sensor is silent.
 */
export type Phase = 'unwired' | 'off' | 'on' | 'holding' | 'lost' | 'unknown';

export interface HazardState {
  phase: Phase;
  /** The sensor's topic and field, so that a hazard is forgotten when the site file stops reading it. */
  source: string;
}

export type HazardEvent =
  | { type: 'start'; source: string }
  | { type: 'on'; source: string }
  | { type: 'off'; source: string; holdMs: number }
  /** With no `holdMs`, the hazard stands until the sensor says otherwise. */
  | { type: 'silence'; source: string; holdMs: number | undefined }
  | { type: 'timeout' };

export function isEngaged(phase: Phase): boolean {
  return phase === 'on' || phase === 'holding' || phase === 'lost';
}

/** Rain, wind, fire and the like. It is persistent, so that a restart in a storm opens no window. */
export const hazardClass: StateClass<HazardState, HazardEvent> = {
  name: 'hazard',
  initial: { phase: 'unwired', source: '' },
  step(state, event) {
    const { phase } = state;
    const { source } = 'source' in event ? event : state;
    const enter = (next: Phase, afterMs?: number): Step<HazardState, HazardEvent> => ({
      state: { phase: next, source },
      timers: { timeout: afterMs === undefined ? null : { afterMs, event: { type: 'timeout' } } },
    });
    switch (event.type) {
      case 'start':
        return phase === 'unwired' || source === state.source ? undefined : enter('unwired');
      case 'on':
        return phase === 'on' ? undefined : enter('on');
      case 'off':
        if (phase === 'on' || phase === 'lost') return enter('holding', event.holdMs);
        return phase === 'unwired' || phase === 'unknown' ? enter('off') : undefined;
      case 'silence':
        if (phase === 'on') return enter('lost', event.holdMs);
        return phase === 'off' || phase === 'unwired' ? enter('unknown') : undefined;
      case 'timeout':
        return enter(phase === 'lost' ? 'unknown' : 'off');
    }
  },
};
