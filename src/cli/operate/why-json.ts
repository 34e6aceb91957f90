import { isState, type WordedDecision } from '../../history/timeline.ts';
import type { Explanation } from '../../history/why.ts';
import { statePayload, timeOrNull } from '../../hub/payloads.ts';
import { isoTime } from '../../time/clock.ts';

export function whyJson(room: string, atWallMs: number | undefined, explanation: Explanation): object {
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
