import { textOf } from '../../common/text-of.ts';
import { asFlag } from '../../mqtt/values.ts';
import { HAZARDS } from '../sample.ts';

export const STATES = [...HAZARDS, 'windowOpen', 'button', 'batteryLow'] as const;

export type State = (typeof STATES)[number];

/** A site file's own words for each state, and whether each means that it is on. */
export type StateWords = { [S in State]?: Record<string, boolean> | undefined };

const ALARM_WORDS: [string, string] = [
  'yes active alarm alert detected triggered',
  'no inactive none normal ok clear cleared idle no_alarm not_detected',
];

/** Lists the words for on and for off. A word that tells of one hazard says nothing of another. */
const WORDS: Record<State, [string, string][]> = {
  rain: [
    ALARM_WORDS,
    [
      'rain raining rainy wet drizzle shower showers pouring snow snowing sleet hail light moderate heavy light_rain heavy_rain',
      'dry no_rain not_raining',
    ],
  ],
  windAlarm: [ALARM_WORDS, ['wind windy storm gale high', 'calm no_wind low']],
  fire: [ALARM_WORDS, ['fire smoke evacuate', 'no_fire no_smoke safe standby']],
  armed: [
    ALARM_WORDS,
    [
      'armed arming pending disarming set armed_away armed_home armed_night armed_vacation armed_custom_bypass',
      'disarmed unarmed not_armed unset',
    ],
  ],
  windowOpen: [['yes opened tilt tilted ajar', 'no shut']],
  button: [],
  batteryLow: [['yes low critical empty', 'no ok normal good middle medium high full']],
};

/** Writes `Not Raining`, `not-raining` and `notRaining` all as `not_raining`. */
export function snakeCase(text: string): string {
  return text
    .trim()
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[\s-]+/g, '_')
    .toLowerCase();
}

/** Compiles a look-up of words that ignores case, spaces, hyphens and underscores. */
export function wordReader(words: Record<string, boolean>): (value: unknown) => number | undefined {
  const bare = (text: string): string => text.replace(/[\s_-]/g, '').toLowerCase();
  const states = new Map(Object.entries(words).map(([word, isOn]) => [bare(word), Number(isOn)]));
  return (value) => (value === undefined ? undefined : states.get(bare(textOf(value))));
}

/** Compiles a way to read a state from a flag, a number or one of the usual words. */
export function stateReader(state: State): (value: unknown) => number | undefined {
  const entries = (words: string, isOn: boolean): [string, boolean][] =>
    words.split(' ').map((word) => [word, isOn]);
  const asWord = wordReader(
    Object.fromEntries(WORDS[state].flatMap(([on, off]) => [...entries(on, true), ...entries(off, false)])),
  );
  return (value) => asFlag(value) ?? asWord(value);
}
