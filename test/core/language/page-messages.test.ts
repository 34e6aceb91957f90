import { readdirSync, readFileSync } from 'node:fs';
import { IntlMessageFormat } from 'intl-messageformat';
import { expect, test } from 'vitest';
import { MESSAGES as german } from '../../../src/web/page/messages/de.ts';
import { MESSAGES as english } from '../../../src/web/page/messages/en.ts';
import { MESSAGES as french } from '../../../src/web/page/messages/fr.ts';

const LITERAL = 0;

function placeholdersIn(elements) {
  return elements.flatMap(({ type, value, options = {} }) => [
    ...(type === LITERAL || value === undefined ? [] : [value]),
    ...Object.values(options).flatMap((option) => placeholdersIn(option.value)),
  ]);
}

function placeholdersOf(messages) {
  const namesIn = (text) => new Set(placeholdersIn(new IntlMessageFormat(text, 'en').getAst()));
  return Object.fromEntries(Object.entries(messages).map(([key, text]) => [key, namesIn(text)]));
}

test.each([
  ['French', french],
  ['German', german],
])('the page has every message in %s, with the same placeholders', (_, messages) => {
  expect(placeholdersOf(english).roomsAway).toEqual(new Set(['count', 'time']));
  expect(placeholdersOf(messages)).toEqual(placeholdersOf(english));
  expect(Object.values(messages).filter((text) => text.includes("'"))).toEqual([]);
});

test('the page uses every message', () => {
  const folder = 'src/web/page';
  const files = readdirSync(folder, { recursive: true }).filter((file) =>
    /^(?!messages).*\.tsx?$/.test(file),
  );
  const source = files.map((file) => readFileSync(`${folder}/${file}`, 'utf8')).join('');
  expect(Object.keys(english).filter((key) => !source.includes(`'${key}'`))).toEqual([]);
});
