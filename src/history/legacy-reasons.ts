import type { AiringCause, Reason, ReasonCodes } from '../language/codes.ts';

// Before format 3 a reason was stored as an English sentence. No other file knows that, or reads one.

/** These are the words that were stored, so they stay whatever becomes of the English tables. */
const CAUSES_BY_FIRST_WORDS: [string, AiringCause[0]][] = [
  ['The intruder alarm', 'security'],
  ['The weather sensor', 'unknown-weather'],
  ['Casement is stopping', 'stop'],
  ['The outdoor air is bad', 'outdoor-air'],
];

export function reasonFrom(stored: Reason | string): Reason {
  return typeof stored === 'string' ? { text: stored } : stored;
}

/** Gives the same object back unless it holds a sentence. */
export function upgraded<Decision extends { reason: Reason }>(stored: Decision): Decision {
  const reason = reasonFrom(stored.reason);
  return reason === stored.reason ? stored : { ...stored, reason };
}

/** Finds only the codes that reports tell apart. The sentence may lack its numbers. */
export function codesOfSentence(sentence: string): ReasonCodes {
  const cause = CAUSES_BY_FIRST_WORDS.find(([words]) => sentence.startsWith(words))?.[1];
  if (sentence.endsWith('under the heat budget.')) return { cause, heating: 'budget-wait' };
  return { cause, heating: sentence.includes('keeps to the frost reserve') ? 'budget-start' : undefined };
}
