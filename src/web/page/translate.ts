import { IntlMessageFormat } from 'intl-messageformat';
import { LOCALES } from '../../language/locales.ts';
// The build turns this into `messages.js`, at which the gateway serves the site's language and no other.
import { LANGUAGE, MESSAGES, type Messages } from './messages/en.ts';

export { LANGUAGE };
export const LOCALE = LOCALES[LANGUAGE];

const parsed = new Map<string, IntlMessageFormat>();

/** Gives a message in the site's language. */
export function t(key: keyof Messages, values?: Record<string, string | number>): string {
  if (!values) return MESSAGES[key];
  const message =
    parsed.get(key) ?? new IntlMessageFormat(MESSAGES[key], LOCALE, undefined, { ignoreTag: true });
  parsed.set(key, message);
  return message.format(values) as string;
}
