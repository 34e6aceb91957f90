import type { AiringCause, CodedReason, FanClause, HeatingClause, WindowClause } from '../language/codes.ts';
import type { Airing } from './airing.ts';
import type { Arbitration } from './authority.ts';
import {
  type BmsCommands,
  type Conditions,
  type HeatingLevel,
  percentOf,
  type RoomSettings,
} from './conditions.ts';

/** An authority that has set or limited the opening speaks in place of the airing's own cause. */
export function reasonFor(
  { window, fan }: RoomSettings,
  { airUnit }: Conditions,
  { outputs, cause, limit }: Airing,
  by: Arbitration['by'],
  heating: HeatingClause | undefined,
): CodedReason {
  // A fire input or a lock takes an air unit away from its rooms.
  if (!window && !fan) return airUnit ? { cause: stoppedBy(by), fan: ['off'], heating } : { heating };
  const fanClause = fan && describeFan(Math.max(outputs.fan, airUnit?.othersSpeed ?? 0));
  const { opening } = outputs;
  const windowClause = window && describeWindow(opening, window.isManual);
  if (by) {
    const authority: AiringCause | undefined = by.authority === 'occupant' ? undefined : [by.authority];
    return { cause: authority, window: by.clause ?? windowClause, fan: window && fanClause, heating };
  }
  if (!window) return { cause, fan: fanClause, heating };
  const isChilled = limit?.cause === 'chilled' && opening >= limit.opening && opening < window.maxOpening;
  return { cause, isChilled: isChilled || undefined, window: windowClause, fan: fanClause, heating };
}

function stoppedBy(by: Arbitration['by']): AiringCause | undefined {
  return by?.authority === 'fire' || by?.authority === 'lock' ? [by.authority] : undefined;
}

/** Heat that is asked of a heater which cannot be driven is not on. */
export function describeHeating({ alarms }: Conditions, { level, reason }: HeatingLevel): HeatingClause {
  const hasFault =
    level > 0 && alarms.some(({ code }) => code === 'heating-fault' || code === 'boiler-fault');
  return hasFault ? ['fault'] : reason;
}

/** People who read that "someone asked" would look for that person, and wait for the override to end. */
export function creditBms(reason: CodedReason, byBms: BmsCommands): CodedReason {
  const { window, fan, heating, shade } = reason;
  const credited = { ...reason };
  if (byBms.window !== undefined && window?.[0].startsWith('asked-'))
    credited.window = byBms.window === 0 ? ['bms-shut'] : ['bms-open', percentOf(byBms.window)];
  if (byBms.boost && fan?.[0] === 'boosted') credited.fan = ['bms-boosted'];
  if (byBms.heatToC !== undefined && heating?.[0] === 'asked') credited.heating = ['bms', heating[1]];
  if (byBms.shade !== undefined && shade?.[0] === 'asked') credited.shade = ['bms', shade[1]];
  return credited;
}

function describeWindow(opening: number, isManual: boolean): WindowClause {
  if (!isManual) return opening === 0 ? ['shut'] : ['open', percentOf(opening)];
  if (opening === 0) return ['advise-shut'];
  return opening === 1 ? ['advise-open'] : ['advise-ajar', percentOf(opening)];
}

function describeFan(speed: number): FanClause {
  if (speed === 1) return ['on'];
  return speed > 0 ? ['at', percentOf(speed)] : ['off'];
}
