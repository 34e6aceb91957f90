import { FixedOffsetZone } from 'luxon';
import { MINUTE_MS } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';

/** For a name such as UTC+1, which Intl does not know. */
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
  const fixed: FixedOffsetZone | null = FixedOffsetZone.parseSpecifier(name);
  return fixed ? new FixedZone(fixed.offset(0) * MINUTE_MS) : new Zone(name);
}
