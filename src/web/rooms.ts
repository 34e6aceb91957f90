import { roundTo } from '../common/numbers.ts';
import { gatewayName } from '../config/site.ts';
import { airSignal } from '../control/signal.ts';
import { explainRoom } from '../history/why.ts';
import { statePayload, timeOrNull } from '../hub/payloads.ts';
import type { AlarmCode, Reason } from '../language/codes.ts';
import { preferencesText, reasonText } from '../language/render.ts';
import type { Motors } from '../room/motors.ts';
import type { Room } from '../room/room.ts';
import { type RoomState, wordedState } from '../room/room-state.ts';
import { isoTime, MINUTE_MS } from '../time/clock.ts';
import type { PaneAnswer, RoomAnswer, RoomsAnswer, WhyAnswer } from './answers.ts';
import type { WebParts } from './listener.ts';
import { mapPaced } from './pace.ts';
import type { AccessLevel } from './settings.ts';

/** Rooms decide at least once a minute. */
export const STALE_MS = 3 * MINUTE_MS;
/** A short airing takes a room a little under its limit, which is no problem. */
const COLD_UNDER_LIMIT_K = 2;
/** Whoever asks for less than this still has a cold room. */
const MIN_ASKED_C = 18;
const HOT_OVER_LIMIT_K = 1;
const HYSTERESIS_K = 0.3;

type Shown = Pick<RoomAnswer, 'air' | 'warmth'>;
const UNKNOWN: Shown = { air: 'unknown', warmth: 'unknown' };

/** The rooms as they are now. */
export class LiveRooms {
  private readonly shown = new WeakMap<Room, Shown>();
  private readonly systemZone = new Intl.DateTimeFormat().resolvedOptions().timeZone;

  constructor(private readonly parts: WebParts) {}

  get timezone(): string {
    return this.parts.gateway.site.timezone ?? this.systemZone;
  }

  /** Writes out a `RoomsAnswer`, a few rooms at a time. */
  async toJson(names: string[], right: AccessLevel, takesCommands: boolean): Promise<string> {
    const { gateway, source } = this.parts;
    const { temperature = null, wind = null } = gateway.outdoor.latest.at(source.clock.monotonicMs());
    const building: Omit<RoomsAnswer, 'rooms'> = {
      gateway: gatewayName(gateway.site),
      time: isoTime(source.clock.wallMs()),
      timezone: this.timezone,
      language: gateway.site.language,
      right,
      takesCommands,
      awayUntil: timeOrNull(gateway.building.awayUntilWallMs),
      outdoor: { temperature, wind, rain: gateway.outdoor.hazards.rain },
    };
    const rooms = await mapPaced(names, (name) => JSON.stringify(this.describe(name)));
    return `${JSON.stringify(building).slice(0, -1)},"rooms":[${rooms.join()}]}`;
  }

  describe(name: string): RoomAnswer | undefined {
    const { gateway, source } = this.parts;
    const state = gateway.stateOf(name);
    if (!state) return undefined;
    const room = gateway.room(name);
    const { comfort, outputs } = room;
    const { reason } = state;
    const { label = name, groups = [] } = gateway.site.rooms[name] ?? {};
    const stale = source.clock.wallMs() - state.wallMs > STALE_MS;
    const before = this.shown.get(room) ?? UNKNOWN;
    const shown = stale
      ? UNKNOWN
      : { air: airOf(room, state, before.air), warmth: warmthOf(room, state, before.warmth) };
    this.shown.set(room, shown);
    return {
      name,
      label,
      groups,
      ...statePayload(wordedState(state)),
      ...shown,
      adapted: state.preferences ? preferencesText(state.preferences) : undefined,
      airingReason: reasonText(airingPartOf(reason)),
      heatingReason: 'text' in reason ? undefined : reason.heating && reasonText({ heating: reason.heating }),
      windows: panesOf(outputs.windows),
      shades: panesOf(outputs.shades),
      isInUse: room.isInUse,
      stale,
      limits: comfort,
    };
  }

  async why(name: string, atWallMs: number | undefined): Promise<WhyAnswer> {
    const explanation = await explainRoom(this.parts.source, name, atWallMs);
    if ('missing' in explanation) return { decision: null, lastMove: null };
    const { decision, lastMove } = explanation;
    return {
      decision: { time: isoTime(decision.wallMs), reason: decision.reason },
      lastMove: lastMove
        ? {
            time: isoTime(lastMove.decision.wallMs),
            from: lastMove.from,
            to: lastMove.decision.window ?? 0,
            reason: lastMove.decision.reason,
          }
        : null,
    };
  }
}

/** Airing is also advised for warmth and damp, so it means stuffy only while CO2 is close to its limit. */
function airOf({ comfort }: Room, { co2, advice }: RoomState, before: Shown['air']): Shown['air'] {
  const leaning = advice?.action === 'open' && before !== 'poor' ? 'stuffy' : before;
  return airSignal(comfort.co2Ppm, co2 ?? undefined, false, leaning);
}

/** An empty room is held only to its setback, and may be hot in the sun. */
function warmthOf({ comfort, isInUse }: Room, state: RoomState, before: Shown['warmth']): Shown['warmth'] {
  const { temperature, heatToC, alarms } = state;
  if (temperature === null) return 'unknown';
  const has = (code: AlarmCode): boolean => alarms.some((alarm) => alarm.code === code);
  const askedC = Math.max(heatToC ?? comfort.heatToC, MIN_ASKED_C);
  const lowestC = isInUse ? Math.min(comfort.heatToC, askedC) : comfort.setbackC;
  const coldC = lowestC - COLD_UNDER_LIMIT_K + (before === 'cold' ? HYSTERESIS_K : 0);
  const hotC = comfort.coolAboveC + HOT_OVER_LIMIT_K - (before === 'hot' ? HYSTERESIS_K : 0);
  if (temperature < coldC || has('too-cold') || has('frost')) return 'cold';
  if ((isInUse && temperature > hotC) || has('too-hot')) return 'hot';
  const isAiredForWarmth = 'cause' in state.reason && state.reason.cause?.[0] === 'warm';
  return isAiredForWarmth ? 'warm' : 'fine';
}

function airingPartOf(reason: Reason): Reason {
  if ('text' in reason || !(reason.window ?? reason.fan)) return reason;
  return { ...reason, heating: undefined, shade: undefined };
}

function panesOf({ panes }: Motors): PaneAnswer[] {
  return panes.map(({ options, drive }) => {
    const { position, ...status } = drive.status();
    return { name: options.name, position: position && roundTo(position, 100), ...status };
  });
}
