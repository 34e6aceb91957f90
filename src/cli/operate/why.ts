import { FixedOffsetZone, Info } from 'luxon';
import { type SavedSite, SITE_KEY } from '../../history/query-source.ts';
import { isState, type WordedDecision } from '../../history/timeline.ts';
import type { Explanation } from '../../history/why.ts';
import { statePayload, timeOrNull } from '../../hub/payloads.ts';
import { speak } from '../../language/spoken.ts';
import { askGateway } from '../../rpc/client.ts';
import { isoTime } from '../../time/clock.ts';
import { printJson } from '../terminal.ts';
import { parseTime } from '../typed-time.ts';
import { whyText } from './why-text.ts';

interface WhyOptions {
  data: string;
  timezone?: string;
  json?: boolean;
}

export async function why(room: string, timeWords: string[], options: WhyOptions): Promise<void> {
  const site = (await askGateway(options.data, { kind: 'saved', key: SITE_KEY })) as SavedSite | null;
  await speak(site?.language);
  const zoneName = options.timezone ?? site?.timezone;
  const named = zoneName === undefined ? undefined : Info.normalizeZone(zoneName);
  const zone = named?.isValid ? named : undefined;
  const atWallMs = timeWords.length > 0 ? parseTime(timeWords.join(' '), zone, Date.now()) : undefined;
  const explanation = await askGateway(options.data, { kind: 'why', room, atWallMs });

  const text = whyText(room, atWallMs, explanation, zone ?? FixedOffsetZone.utcInstance);
  if (options.json) printJson(whyJson(room, atWallMs, explanation));
  if ('missing' in explanation) {
    console.error(text);
    process.exitCode = 1;
  } else if (!options.json) console.log(text);
}

function whyJson(room: string, atWallMs: number | undefined, explanation: Explanation): object {
  const asked = { room, at: timeOrNull(atWallMs), running: explanation.isRunning };
  if ('missing' in explanation) {
    const { missing, previousWallMs, nextWallMs } = explanation;
    const nearest = { previousRecord: timeOrNull(previousWallMs), nextRecord: timeOrNull(nextWallMs) };
    return { ...asked, decision: null, missing, ...nearest };
  }
  const { decision, lastCycle, lastMove, unmovedSinceWallMs, searchFault, isRepeatedTime } = explanation;
  return {
    ...asked,
    decision: decisionPayload(decision),
    lastCycle: lastCycle ? statePayload(lastCycle) : null,
    lastMove: lastMove
      ? {
          time: isoTime(lastMove.decision.wallMs),
          from: lastMove.from,
          to: lastMove.decision.window,
          reason: lastMove.decision.reason,
          acrossRestart: lastMove.isAcrossRestart,
        }
      : null,
    unmovedSince: timeOrNull(unmovedSinceWallMs),
    searchFault: searchFault ?? null,
    repeatedTime: isRepeatedTime ?? false,
  };
}

function decisionPayload(decision: WordedDecision): object {
  if (isState(decision)) return statePayload(decision);
  const { wallMs, ...change } = decision;
  return { time: isoTime(wallMs), ...change };
}
