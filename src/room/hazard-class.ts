import type { Quantity } from '../drivers/sample.ts';
import type { StateClass, Step } from '../store/state-objects.ts';

/** The hazards that each sensor has an object for, and the quantity that each follows. */
export const HAZARD_QUANTITIES = {
  fire: 'fire',
  armed: 'armed',
  wind: 'wind',
  gale: 'windAlarm',
  rain: 'rain',
  wet: 'rain',
  ice: 'rain',
} as const satisfies Record<string, Quantity>;

export type HazardName = keyof typeof HAZARD_QUANTITIES;

/** Names the further `wind` hazard that follows the own limit of a window or a shade. */
export function windHazardName(limitMetresPerSecond: number): string {
  return `wind@${limitMetresPerSecond}`;
}

/**
 * - `unwired`: no sensor has ever reported it.
 * - `holding`: it has ended, and may yet return.
 * - `lost`: its sensor fell silent while it was on.
 * - `unknown`: its sensor is silent.
 */
export type Phase = 'unwired' | 'off' | 'on' | 'holding' | 'lost' | 'unknown';

export interface HazardState {
  phase: Phase;
  /** The topic and field, or the pin, by which a hazard follows its input through changes to the site file. */
  source: string;
}

export type HazardEvent =
  | { type: 'start'; source: string }
  | { type: 'on'; source: string }
  | { type: 'off'; source: string; holdMs: number }
  /** With no `holdMs`, the hazard stands until the sensor says otherwise. */
  | { type: 'silence'; source: string; holdMs: number | undefined }
  /** The object takes over from another, whose timer had `leftMs` to run. */
  | { type: 'inherit'; source: string; phase: Phase; leftMs: number | undefined }
  | { type: 'retire' }
  | { type: 'timeout' };

/** A hazard object's id is this and the hazard's name. An outdoor sensor has no room. */
export function hazardIdPrefix(room: string | undefined, sensor: string): string {
  return room === undefined ? `outdoor/${sensor}/` : `room/${room}/${sensor}/`;
}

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
      case 'inherit':
        return enter(event.phase, event.leftMs);
      case 'retire':
        return { state, isFinal: true };
      case 'timeout':
        return enter(phase === 'lost' ? 'unknown' : 'off');
    }
  },
};
