import { InputError } from '../../common/errors.ts';
import type { CommandAnswer } from '../../gateway/command.ts';
import { statePayload } from '../../hub/payloads.ts';
import type { WordedState } from '../../room/room-state.ts';
import { callService } from '../../rpc/client.ts';
import { MINUTE_MS } from '../../time/clock.ts';
import { printJson } from '../terminal.ts';

const OPENING_WORDS = new Map([
  ['open', 1],
  ['shut', 0],
  ['close', 0],
  ['closed', 0],
]);

interface SetOptions {
  window?: string;
  heatTo?: number;
  quiet?: boolean;
  minutes?: number;
  auto?: boolean;
  away?: number;
  data: string;
  json?: boolean;
}

export async function set(room: string | undefined, options: SetOptions): Promise<void> {
  const { window, heatTo: heatToC, quiet, minutes, auto, away, data, json } = options;
  const asksOfRoom = (window ?? heatToC ?? quiet) !== undefined;
  if (room === undefined && away !== undefined && !asksOfRoom && !auto && minutes === undefined) {
    await callService(data, { kind: 'set-building', command: { away: away > 0, days: away || undefined } });
    if (json) printJson({ away: away > 0 });
    else console.log(away > 0 ? `The building is away for ${away} day(s).` : 'The building is in use again.');
    return;
  }
  if (room === undefined || away !== undefined || (auto ? asksOfRoom || minutes !== undefined : !asksOfRoom))
    throw new InputError(
      'Give a room with --window, --heat-to or --quiet, or a room with --auto, or --away alone.',
    );

  const command = auto
    ? { mode: 'auto' }
    : { window: window && parseOpening(window), heatToC, quiet, minutes };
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
function parseOpening(text: string): number {
  const [, digits, percent] = /^(\d+(?:[.,]\d+)?|[.,]\d+) ?(%?)$/.exec(text) ?? [];
  const opening =
    OPENING_WORDS.get(text.toLowerCase()) ?? Number(digits?.replace(',', '.')) / (percent ? 100 : 1);
  if (opening <= 1) return opening;
  throw new InputError('--window takes open, shut, a share from 0 to 1, or a percentage such as 50%.');
}
