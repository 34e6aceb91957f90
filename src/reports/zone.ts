import { HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';

const FIXED_NAME = /^UTC(?:([+-])(\d\d?)(?::(\d\d))?)?$/i;

/** This serves a name such as UTC+1, which Intl does not know. */
class FixedZone extends Zone {
  constructor(private readonly aheadMs: number) {
    super('UTC');
  }

  override localMs(wallMs: number): number {
    return wallMs + this.aheadMs;
  }

  override wallMs(localMs: number): number {
    return localMs - this.aheadMs;
  }
}

export function zoneNamed(name: string): Zone {
  const [isFixed, sign, hours = 0, minutes = 0] = FIXED_NAME.exec(name) ?? [];
  if (!isFixed) return new Zone(name);
  const offsetMs = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS;
  return new FixedZone(sign === '-' ? -offsetMs : offsetMs);
}
