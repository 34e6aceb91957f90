import { InputError } from '../../common/errors.ts';
import type { CommandAnswer } from '../../gateway/command.ts';
import { statePayload } from '../../hub/payloads.ts';
import type { WordedState } from '../../room/room-state.ts';
import { callService } from '../../rpc/client.ts';
import { MINUTE_MS } from '../../time/clock.ts';
import { printJson } from '../terminal.ts';

/** An error lists the first two words of each. */
const POSITION_WORDS = {
  window: new Map(Object.entries({ open: 1, shut: 0, close: 0, closed: 0 })),
  shade: new Map(Object.entries({ up: 0, down: 1 })),
};

interface SetOptions {
  window?: string;
  shade?: string;
  boost?: boolean;
  heatTo?: number;
  quiet?: boolean;
  minutes?: number;
  auto?: boolean;
  resetPreferences?: boolean;
  away?: number;
  data: string;
  json?: boolean;
}

export async function set(room: string | undefined, options: SetOptions): Promise<void> {
  const {
    window,
    shade,
    boost,
    heatTo: heatToC,
    quiet,
    minutes,
    auto,
    resetPreferences,
    away,
    data,
    json,
  } = options;
  const asksOfRoom = (window ?? shade ?? boost ?? heatToC ?? quiet) !== undefined;
  const kinds = [asksOfRoom, auto, resetPreferences, away !== undefined].filter(Boolean).length;
  const isOneKind = kinds === 1 && (asksOfRoom || minutes === undefined);
  if (room === undefined && away !== undefined && isOneKind) {
    await callService(data, { kind: 'set-building', command: { away: away > 0, days: away || undefined } });
    if (json) printJson({ away: away > 0 });
    else console.log(away > 0 ? `The building is away for ${away} day(s).` : 'The building is in use again.');
    return;
  }
  if (room === undefined || away !== undefined || !isOneKind)
    throw new InputError(
      'Give a room with --window, --shade, --boost, --heat-to or --quiet, or a room with --auto or --reset-preferences, or --away alone.',
    );

  const command = auto
    ? { mode: 'auto' }
    : resetPreferences
      ? { reset: 'preferences' }
      : {
          window: window && parsePosition('window', window),
          shade: shade && parsePosition('shade', shade),
          boost,
          heatToC,
          quiet,
          minutes,
        };
  const answer = await callService<WordedState & CommandAnswer>(data, { kind: 'set', room, command });
  const { heldBack, reason } = answer;
  if (json) return printJson({ ...statePayload(answer), heldBack });
  // The reason speaks of quiet only when that changes the decision.
  if (quiet && answer.quietUntilWallMs !== null) {
    const minutesLeft = Math.round((answer.quietUntilWallMs - answer.wallMs) / MINUTE_MS);
    console.log(`${room} is quiet for ${minutesLeft} min: its window moves little, and its fan rests.`);
  }
  if (heldBack === undefined) console.log(reason);
  else
    console.log(`Safety holds this back, and it applies once that ends, if its time is not up. ${heldBack}`);
}

/** A bare number above 1 might be meant either way, so it is refused. */
function parsePosition(motor: keyof typeof POSITION_WORDS, text: string): number {
  const [, digits, percent] = /^(\d+(?:[.,]\d+)?|[.,]\d+) ?(%?)$/.exec(text) ?? [];
  const words = POSITION_WORDS[motor];
  const position = words.get(text.toLowerCase()) ?? Number(digits?.replace(',', '.')) / (percent ? 100 : 1);
  if (position <= 1) return position;
  const ends = [...words.keys()].slice(0, 2).join(', ');
  throw new InputError(`--${motor} takes ${ends}, a share from 0 to 1, or a percentage such as 50%.`);
}
