import { roundTo } from '../../common/numbers.ts';
import { fahrenheitOf } from '../../drivers/units.ts';
import { MINUTE_MS, SECOND_MS } from '../../time/clock.ts';
import type { RemoteOptions } from './options.ts';

/** What a kind of device is told, and how often it can stand being told. */
export interface Policy {
  valueFor(level: number): number;
  resendMs: number;
  /** How long the device has to report the value. */
  confirmMs: number;
  /** Extra sends in each resend period, to a device that does not confirm. */
  retries: number;
  /** How far a report may be from the value and still confirm it. */
  tolerance?: number;
  /** A smaller change of level is not worth sending, unless to 0 or 1. */
  leastChange?: number;
  /** A repeat would wear the device, so the timer sends none while its report agrees. */
  isWornByRepeats?: boolean;
  /** What the device is left with at closing. */
  restValue?: number;
}

export const SWITCH_TIMING = { confirmMs: 10 * SECOND_MS, retries: 2 };

export function policyFor(options: RemoteOptions): Policy {
  const resendMs = options.resendSeconds * SECOND_MS;
  if (options.driver === 'mqtt' || options.driver === 'modbus') {
    return { ...SWITCH_TIMING, resendMs, valueFor: (level) => Number(level > 0) };
  }

  const { shutValue, openValue } = options;
  const positioning = {
    valueFor: (level: number) => Math.round(shutValue + level * (openValue - shutValue)),
    tolerance: 0.02 * Math.abs(openValue - shutValue),
  };
  if (!('control' in options)) {
    // Some covers run their motor at every command, and one that stopped short may have met a hand.
    const confirmMs = (options.travelSeconds + 15) * SECOND_MS;
    return { ...positioning, resendMs, confirmMs, retries: 1, isWornByRepeats: true };
  }

  // A battery valve listens only now and then. A wired one may keep each write in EEPROM.
  const valve = { resendMs, confirmMs: 2 * MINUTE_MS, retries: 2, isWornByRepeats: 'line' in options };
  if (options.control === 'position') return { ...valve, ...positioning, leastChange: 0.1 };
  const setpoint = (celsius: number): number =>
    options.temperatureUnit === 'F' ? Math.round(fahrenheitOf(celsius)) : roundTo(celsius, 2);
  return {
    ...valve,
    valueFor: (level) => setpoint(level > 0 ? options.onC : options.offC),
    tolerance: options.temperatureUnit === 'F' ? 1 : 0.5,
    restValue: setpoint(options.restC),
  };
}
