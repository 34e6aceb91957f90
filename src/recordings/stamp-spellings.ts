import { cached } from './cached.ts';

const OFFSET_BY_ABBREVIATION = new Map(
  Object.entries({
    '+00': 'GMT UTC WET',
    '+01': 'BST CET MEZ WEST',
    '+02': 'CEST EET MESZ',
    '+03': 'EEST',
    '+09': 'JST KST',
    '+10': 'AEST',
    '+11': 'AEDT',
    '+12': 'NZST',
    '+13': 'NZDT',
    '-04': 'EDT',
    '-05': 'EST',
    '-06': 'MDT',
    '-07': 'MST PDT',
    '-08': 'PST',
    // Several zones share each of these, so the time counts as one that states no offset.
    '': 'ADT AST CDT CST IST',
  }).flatMap(([offset, names]) => names.split(' ').map((name) => [name, offset])),
);

const REWRITES: [form: RegExp, usual: string][] = [
  // Java, JavaScript and Go name the zone after its offset.
  [/(?<=\dZ|[+-]\d\d:?\d\d) ?([([].*|[A-Z]{3,4})$/, ''],
  // 14:30:00 15/03/2024
  [/^(\d\d?:[\d:]+(?: [ap]m)?),? (\S*\d\S*\d.*)$/i, '$2 $1'],
  // Fri Mar 15 14:30:00 2024
  [/ (\d\d:[\d:]+(?: [A-Z]+)?) (\d{4})$/, ' $2 $1'],
  // 20240315T143000
  [/^(\d{4})(\d\d)(\d\d)[T _-]?(\d\d)(\d\d)(\d\d)/, '$1-$2-$3 $4:$5:$6'],
  // 15.3.2024 14.30.00
  [/(?<=\d,? \d\d?(\.\d\d)?)\.(?=\d\d(\.\d\d)?$)/g, ':'],
];

/** Rewrites a rarer form of time as a date, a clock and an offset, in that order. Any other text stays as it is. */
export const usualSpellingOf = cached((cell: string): string =>
  REWRITES.reduce((text, [form, usual]) => text.replace(form, usual), cell).replace(
    /(?<=:\d.* )[A-Z]{3,4}$/,
    (name) => OFFSET_BY_ABBREVIATION.get(name) ?? name,
  ),
);
