import { gatewayName } from '../config/site.ts';
import { airSignal } from '../control/signal.ts';
import { explainRoom } from '../history/why.ts';
import { statePayload, timeOrNull } from '../hub/payloads.ts';
import type { Room } from '../room/room.ts';
import { wordedState } from '../room/room-state.ts';
import { isoTime, MINUTE_MS } from '../time/clock.ts';
import type { RoomAnswer, RoomsAnswer, WhyAnswer } from './answers.ts';
import type { WebParts } from './listener.ts';
import { mapPaced } from './pace.ts';
import type { AccessLevel } from './settings.ts';

/** Rooms decide at least once a minute. */
export const STALE_MS = 3 * MINUTE_MS;

/** The rooms as they are now. */
export class LiveRooms {
  private readonly airShown = new WeakMap<Room, RoomAnswer['air']>();
  private readonly systemZone = new Intl.DateTimeFormat().resolvedOptions().timeZone;

  constructor(private readonly parts: WebParts) {}

  get timezone(): string {
    return this.parts.gateway.site.timezone ?? this.systemZone;
  }

  /** Writes out a `RoomsAnswer`, a few rooms at a time. */
  async toJson(names: string[], right: AccessLevel): Promise<string> {
    const { gateway, source } = this.parts;
    const { temperature = null, wind = null } = gateway.outdoor.latest.at(source.clock.monotonicMs());
    const building: Omit<RoomsAnswer, 'rooms'> = {
      gateway: gatewayName(gateway.site),
      time: isoTime(source.clock.wallMs()),
      timezone: this.timezone,
      right,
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
    const { comfort } = room;
    const stale = source.clock.wallMs() - state.wallMs > STALE_MS;
    const co2Ppm = stale ? undefined : (state.co2 ?? undefined);
    const air = airSignal(
      comfort.co2Ppm,
      co2Ppm,
      state.advice?.action === 'open',
      this.airShown.get(room) ?? 'unknown',
    );
    this.airShown.set(room, air);
    return { name, ...statePayload(wordedState(state)), air, stale, limits: comfort };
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
