import { timeOfDayText } from '../time/clock.ts';

/** Why the window and the fan are as they are. Each clause can open a sentence. */
const causes = {
  fire: () => 'The fire input is on',
  lock: () => 'The room is locked for service',
  stop: () => 'Casement is stopping',
  wind: () => 'It is too windy',
  ice: () => 'The seals may be iced',
  security: () => 'The intruder alarm is set',
  rain: () => 'It is raining, or has only just stopped',
  frost: () => 'The room is near freezing',
  'unknown-weather': () => 'The weather sensor is silent',
  'rain-air': (ppm: number) => `It is raining, but people need air at ${ppm} ppm`,
  'frost-air': (ppm: number) => `The room is near freezing, but people need air at ${ppm} ppm`,
  unused: () => 'The room is not in use',
  'night-cooling': () => 'The night air is cooling the room for tomorrow',
  starting: () => 'There is no CO2 reading yet',
  'blind-warm': (celsius: number) => `There is no CO2 reading and the room is warm at ${celsius} °C`,
  'blind-steady': () => 'With no CO2 reading the room gets its usual air',
  'blind-pulse': () => 'With no CO2 reading the room is having a short airing',
  'blind-pause': () => 'With no CO2 reading the room is between short airings',
  warm: (celsius: number) => `The room is warm at ${celsius} °C`,
  'warm-empty': (celsius: number) => `The room is warm at ${celsius} °C, but nobody seems to be here`,
  'outdoor-air': (ppm: number, limitPpm: number) =>
    `The outdoor air is bad, and CO2 is ${ppm} ppm against a raised limit of ${limitPpm}`,
  visitors: (ppm: number) => `People are here outside the timetable, and CO2 is ${ppm} ppm`,
  damp: (percent: number, limit: number) => `Humidity is ${percent} % against a limit of ${limit}`,
  hold: (ppm: number) => `CO2 is ${ppm} ppm, but a move would cost more than it saves`,
  ahead: (ppm: number, limitPpm: number) =>
    `CO2 is ${ppm} ppm, and airing now helps to keep it under ${limitPpm}`,
  air: (ppm: number, limitPpm: number) => `CO2 is ${ppm} ppm against a limit of ${limitPpm}`,
  fresh: (ppm: number, limitPpm: number) =>
    `CO2 is ${ppm} ppm and is not heading for its limit of ${limitPpm}`,
  'in-hand': (ppm: number, limitPpm: number, minuteOfDay: number) =>
    `CO2 is ${ppm} ppm and need not be aired yet, as it stays under ${limitPpm} until about ${timeOfDayText(minuteOfDay)}`,
  rising: (ppm: number, limitPpm: number, minuteOfDay: number) =>
    `CO2 is ${ppm} ppm and without air would pass ${limitPpm} by ${timeOfDayText(minuteOfDay)}`,
  ending: (ppm: number, minutes: number) =>
    `CO2 is ${ppm} ppm, but the room's use ends in ${minutes} minute${minutes === 1 ? '' : 's'}`,
  draught: (ppm: number) => `CO2 is ${ppm} ppm, but more air would be a cold draught`,
  'rain-driven': (ppm: number) => `CO2 is ${ppm} ppm and the wind drives rain at this wall`,
  'rain-sheltered': (ppm: number) => `CO2 is ${ppm} ppm and this wall is sheltered from the rain`,
  'cool-ahead': (celsius: number) => `The room is at ${celsius} °C and would be too warm later`,
  quiet: (ppm: number, limitPpm: number) => `CO2 is ${ppm} ppm against a limit of ${limitPpm} in quiet mode`,
};

/** What the window does. An override has no cause, so its clause opens the sentence. */
const window = {
  shut: () => 'the window is shut',
  open: (percent: number) => `the window is ${percent} % open`,
  'advise-shut': () => 'the window should be shut',
  'advise-ajar': (percent: number) => `the window should be ${percent} % open`,
  'advise-open': () => 'the window should be open',
  'must-shut': () => 'the window must be shut',
  capped: (percent: number) => `the window opens ${percent} % at most`,
  still: () => 'no motor is driven',
  'asked-shut': () => 'someone asked for the window shut',
  'asked-open': (percent: number) => `someone asked for the window ${percent} % open`,
  'asked-too-wide': (percent: number, limit: number) =>
    `someone asked for the window ${percent} % open, but its limit is ${limit} %`,
  'bms-shut': () => 'the building management system asks for the window shut',
  'bms-open': (percent: number) => `the building management system asks for the window ${percent} % open`,
};

const fan = {
  off: () => 'the fan is off',
  on: () => 'the fan is on',
  at: (percent: number) => `the fan is at ${percent} %`,
  boosted: () => 'the fan is at full speed, as someone asked for a boost',
  'bms-boosted': () => 'the fan is at full speed, as the building management system asks',
};

const heating = {
  fire: () => 'the heating is off for the fire input',
  frost: () => 'the heating is full on against frost',
  'open-window': () => 'the heating is paused for an open window',
  starting: () => 'the heating waits for the first temperature',
  blind: (percent: number) => `with no temperature reading the heating is held at ${percent} %`,
  off: (celsius: number) => `the heating is off at ${celsius} °C`,
  asked: (celsius: number) => `the heating is on as someone asked for ${celsius} °C`,
  bms: (celsius: number) => `the heating is on as the building management system asks for ${celsius} °C`,
  ahead: () => 'the heating is on ahead of the cold air that airing brings',
  keep: (celsius: number) => `the heating is on to keep ${celsius} °C`,
  reach: (celsius: number, minutes: number) =>
    `the heating is on to reach ${celsius} °C in ${minutes} minutes`,
  'budget-wait': () => 'the heating waits its turn under the heat budget',
  'budget-start': (minutes: number) =>
    `the heating waits its turn under the heat budget, which keeps to the frost reserve for its first ${minutes} minutes`,
  exercise: () => 'the radiator valve is open for a few minutes, so that it does not seize',
  fault: () => 'the heating should be on, but cannot be driven',
  'min-on': () => 'the heating stays on for its minimum on time',
  'min-off': () => 'the heating waits out its minimum off time',
};

const shade = {
  still: () => 'the shade is not driven',
  stop: () => 'the shade is up for the stop',
  wind: () => 'the shade is up for the wind',
  'unknown-weather': () => 'the shade is up while the weather sensor is silent',
  asked: (percent: number) =>
    `someone asked for the shade ${percent === 0 ? 'up' : percent === 100 ? 'down' : `${percent} % down`}`,
  bms: (percent: number) => `the building management system asks for the shade ${percent} % down`,
  sun: () => 'the shade is down against the sun',
  'sun-ahead': () => 'the shade stays down, as the sun will be back',
  'left-down': () => 'the shade is left down while nobody is here',
  up: () => 'the shade is up',
};

/** The clauses of one reason, in words. */
interface Clauses {
  cause: string | undefined;
  isChilled: boolean;
  window: string | undefined;
  fan: string | undefined;
  heating: string | undefined;
  shade: string | undefined;
}

/** The words that link clauses into a sentence. */
export type Grammar = typeof GRAMMAR;

const GRAMMAR = {
  and: ' and ',
  so: ', so ',
  next: '; ',
  chilled: ', and the room must not get too cold',
  nothing: 'the room has no window or heating to drive',
};

function sentence({ cause, isChilled, window, fan, heating, shade }: Clauses, grammar = GRAMMAR): string {
  const outputs = joined(window, grammar.and, fan);
  const airing = joined(isChilled ? cause + grammar.chilled : cause, grammar.so, outputs);
  const text = joined(joined(airing, grammar.next, heating), grammar.next, shade) ?? grammar.nothing;
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

function joined(first: string | undefined, link: string, second: string | undefined): string | undefined {
  return first && second ? first + link + second : (first ?? second);
}

/** The codes and their values are stored in history, so add to them and change none. */
export const REASONS = { causes, window, fan, heating, shade, sentence };
