import { messageOf } from '../common/errors.ts';
import type { Log } from '../common/log.ts';
import { reasonText } from '../language/render.ts';
import type { Result } from '../lifecycle/journal.ts';
import type { Registry } from '../lifecycle/registry.ts';
import type { RoomState } from '../room/room-state.ts';
import { type Clock, isoTime, sleep } from '../time/clock.ts';
import { type Attached, applyAnswer } from './handlers.ts';
import { READING } from './plan.ts';

const MAX_DECISIONS_WAITING = 20;

export type DecisionListener = (path: readonly string[], state: RoomState) => void;

interface RoomHandlerParts {
  room: string;
  attached: Attached;
  /** Holds the reading net, and is kept in memory. */
  registry: Registry;
  clock: Clock;
  log: Log;
  newId(): string;
  onResult(result: Result): void;
}

/**
 * Plays a room's finished decisions through the reading net again, with tokens, for its handlers to hear.
 * The room has acted by then, so they can neither delay nor change it.
 */
export function roomHandlers(parts: RoomHandlerParts): DecisionListener {
  const { room, attached, registry, clock, log } = parts;
  const name = { system: READING.name, item: room };
  const waiting: Parameters<DecisionListener>[] = [];
  let isPlaying = false;

  const play = async (path: readonly string[], state: RoomState): Promise<void> => {
    const { co2, temperature, humidity, window, heating, fan, shade = null, mode } = state;
    const reason = reasonText(state.reason);
    const [time, alarms] = [isoTime(state.wallMs), state.alarms.map(({ code }) => code)];
    const tags = { time, co2, temperature, humidity, window, heating, fan, shade, mode, reason, alarms };
    if (registry.query(name)) registry.discard(name);
    registry.create(name, { tags });
    for (const transition of path) {
      const fired = registry.publish({ ...name, transition });
      const program = attached.get(transition);
      if (!program) continue;
      const firing = { ...fired, id: parts.newId() };
      const answer = await program.ask({ ...firing, isLocal: true });
      if (answer && Object.keys(answer).length > 0)
        parts.onResult(applyAnswer(registry, firing, program.name, answer));
    }
  };

  const playAll = async (): Promise<void> => {
    isPlaying = true;
    // Lets the cycle finish for every room first.
    await sleep(clock, 0);
    for (let next = waiting.shift(); next; next = waiting.shift())
      await play(...next).catch((error) => log.warn(`${room}: a handler was skipped: ${messageOf(error)}`));
    isPlaying = false;
  };

  return (path, state) => {
    if (!path.some((transition) => attached.has(transition))) return;
    if (waiting.push([path, state]) > MAX_DECISIONS_WAITING) {
      waiting.shift();
      log.warn(`${room}: its handlers cannot keep up, and miss the oldest decisions.`);
    }
    if (!isPlaying) void playAll();
  };
}
