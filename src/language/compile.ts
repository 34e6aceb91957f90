import { type Formatters, IntlMessageFormat } from 'intl-messageformat';
import { MINUTE_MS } from '../time/clock.ts';
import type { ByKind, Catalogue, Tables } from './catalogue.ts';
import type { Grammar } from './english-reasons.ts';

export type Translation = Tables & { grammar: Grammar };

type Say = (...values: unknown[]) => string;

/** Gives a catalogue the form of the English tables. Each message is parsed when it is first said. */
export function compile({ grammar, ...tables }: Catalogue, locale: string): Translation {
  const formatters = formattersOf(locale);

  function message(text: string): Say {
    let parsed: IntlMessageFormat | undefined;
    return (first, second, third, fourth) => {
      parsed ??= new IntlMessageFormat(text, locale, undefined, { formatters, ignoreTag: true });
      return parsed.format({ 0: first, 1: second, 2: third, 3: fourth }) as string;
    };
  }

  function entry(source: string | ByKind | object): unknown {
    if (typeof source === 'string') return message(source);
    if (!('position' in source))
      return Object.fromEntries(Object.entries(source).map(([key, each]) => [key, entry(each)]));
    const kinds = entry(source.messages) as Record<string, Say>;
    // A kind that only a later release knows is shown as it is.
    return (...values: unknown[]) => kinds[String(values[source.position])]?.(...values) ?? values.join(' ');
  }

  return { ...(entry(tables) as Tables), grammar };
}

/** All messages share one formatter of each sort. A reason holds a time as the minute of its local day. */
function formattersOf(locale: string): Formatters {
  const numbers = new Intl.NumberFormat(locale);
  const plurals = new Intl.PluralRules(locale);
  const clock = new Intl.DateTimeFormat(locale, { timeStyle: 'short', timeZone: 'UTC' });
  const times = { format: (minuteOfDay: number) => clock.format(minuteOfDay * MINUTE_MS) };
  return {
    getNumberFormat: () => numbers,
    getPluralRules: () => plurals,
    getDateTimeFormat: () => times as Intl.DateTimeFormat,
  };
}
