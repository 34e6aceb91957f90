import { afterEach, describe, expect, test } from 'vitest';
import { Composer } from '../../../src/alerts/message.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { alarm } from '../../../src/language/codes.ts';
import { compile } from '../../../src/language/compile.ts';
import { ALARMS } from '../../../src/language/english-alarms.ts';
import { ADVICE, ALERTS } from '../../../src/language/english-alerts.ts';
import { PREFERENCES } from '../../../src/language/english-preferences.ts';
import { REASONS } from '../../../src/language/english-reasons.ts';
import { REFUSALS } from '../../../src/language/english-refusals.ts';
import { catalogue as french } from '../../../src/language/french.ts';
import { catalogue as german } from '../../../src/language/german.ts';
import { alarmText, reasonText } from '../../../src/language/render.ts';
import { speak } from '../../../src/language/spoken.ts';
import { Cosim } from '../../../src/simulation/cosim.ts';
import { MONDAY_NOON_MS, ROOM } from '../room/rig.ts';

afterEach(() => speak('en'));

const { sentence: _, ...reasons } = REASONS;
const ENGLISH = {
  reasons,
  alarms: ALARMS,
  advice: ADVICE,
  alerts: ALERTS,
  preferences: PREFERENCES,
  refusals: REFUSALS,
};

/** Lists each message with its English function, its compiled one, and the kind to give both, if it has kinds. */
function messagesOf(english, source, compiled, path = '') {
  if (typeof english !== 'function') {
    expect(Object.keys(source).sort(), path).toEqual(Object.keys(english).sort());
    return Object.keys(english).flatMap((key) =>
      messagesOf(english[key], source[key], compiled[key], `${path}/${key}`),
    );
  }
  if (typeof source === 'string') return [{ path, english, compiled, text: source, fixed: {} }];
  return Object.entries(source.messages).map(([kind, text]) => ({
    path: `${path}/${kind}`,
    english,
    compiled,
    text,
    fixed: { [source.position]: kind },
  }));
}

/** A message has a placeholder if the value at that position changes what it says. */
function placeholdersOf(say, fixed) {
  const sayWith = (changed) => say(...Object.assign([7, 7, 7, 7], changed, fixed));
  return [0, 1, 2, 3].filter((at) => sayWith({ [at]: true }) !== sayWith({ [at]: 0 }));
}

describe.each([
  ['fr', french],
  ['de', german],
])('the catalogue %s', (language, catalogue) => {
  const { grammar: _, ...tables } = catalogue;
  const messages = () => messagesOf(ENGLISH, tables, compile(catalogue, language));

  test('has every message, with the placeholders of the English one', () => {
    expect(messages().length).toBeGreaterThan(200);
    for (const { path, english, compiled, fixed } of messages())
      expect(placeholdersOf(compiled, fixed), path).toEqual(placeholdersOf(english, fixed));
  });

  test('has no ASCII apostrophe, which would turn a placeholder into text', () => {
    expect(messages().filter(({ text }) => text.includes("'"))).toEqual([]);
  });
});

const REASON = { cause: ['rising', 1400, 1500, 545], window: ['open', 20], heating: ['reach', 20.5, 1] };

test.each([
  [
    'fr',
    'Le CO2 est à 1\u202f400 ppm et, sans aération, dépasserait 1\u202f500 d’ici 09:05, donc la fenêtre est ouverte à 20 %\u00a0; le chauffage est en marche pour atteindre 20,5 °C dans 1 minute.',
  ],
  [
    'de',
    'CO2 liegt bei 1.400 ppm und stiege ohne Lüften bis 09:05 Uhr über 1.500 – das Fenster ist zu 20 % offen; die Heizung läuft, um in 1 Minute 20,5 °C zu erreichen.',
  ],
])('a reason in %s has the numbers, times and plurals of that language', async (language, sentence) => {
  await speak(language);
  expect(reasonText(REASON)).toBe(sentence);
});

test("a device's own text stays text, and a later release's code or kind is shown as it is", async () => {
  await speak('de');
  expect(alarmText(alarm('fan-fault', "{0} <b> it's"))).toBe(
    "Der Lüfter lässt sich nicht ansteuern: {0} <b> it's",
  );
  expect(alarmText({ code: 'radon-high', values: [300] })).toBe('radon-high 300');
  expect(alarmText({ code: 'air-stale', values: ['smog'] })).toBe('smog');
});

test('an alert has its title, advice and date in the language', async () => {
  await speak('fr');
  const rooms = { b12: { ...ROOM, label: 'Hiboux' } };
  const site = parseSite(JSON.stringify({ gateway: 'est', timezone: 'UTC', rooms }), 'site');
  const notice = {
    room: 'b12',
    code: 'fire',
    alarms: [alarm('fire')],
    raisedMs: MONDAY_NOON_MS,
    clearedMs: null,
    toldCount: 0,
  };
  const { title, paragraphs, alarms } = new Composer(site, undefined, MONDAY_NOON_MS).alarms([notice]);
  expect(title).toBe('ALARME INCENDIE\u00a0: Hiboux (est)');
  expect(paragraphs[0]).toMatch(
    /^Hiboux\s: L’alarme incendie est déclenchée\. Appliquez .* Début\s: lun\. \d+ \S+ 12:00\.$/,
  );
  expect(alarms).toMatchObject([{ code: 'fire', event: 'raised' }]);
});

test('cosim gives the reason in the language of its site, and the same codes', async () => {
  const answerIn = async (language) => {
    const session = new Cosim(
      parseSite(JSON.stringify({ language, rooms: { b12: ROOM } }), 'site'),
      () => {},
    );
    const line = { time: '2027-01-11T08:00:00.000Z', rooms: { b12: { co2: 1800, temperature: 21 } } };
    return (await session.step(line)).rooms.b12;
  };
  const [german, english] = [await answerIn('de'), await answerIn(undefined)];
  expect(german.reason).toMatch(/^CO2 liegt bei 1\.800 ppm/);
  expect(english.reason).toMatch(/^CO2 is 1800 ppm/);
  expect({ ...german, reason: english.reason }).toEqual(english);
});

test('a language that Casement lacks is refused with those that it has', () => {
  const text = JSON.stringify({ language: 'es', rooms: { b12: ROOM } });
  expect(() => parseSite(text, 'site')).toThrow(/language.*en.*fr.*de/);
});
