import * as v from 'valibot';
import { described, optional, section, text } from '../common/options.ts';
import { topic } from '../mqtt/options.ts';

function isPlainWebAddress(value: string): boolean {
  const url = URL.parse(value);
  return url !== null && /^https?:$/.test(url.protocol) && url.username + url.password + url.search === '';
}

const url = optional(
  "A server of your own, in place of the provider's.",
  v.pipe(text, v.check(isPlainWebAddress, 'must look like https://host/path, with no login and no "?"')),
);

export const forecastOptions = described(
  'Where a weather forecast comes from. It improves plans, and never changes a safety limit.',
  v.variant('provider', [
    section({
      provider: v.literal('met-norway'),
      contact: described(
        'Give an email address or a web site, by which MET Norway can reach you.',
        // It goes into a header, and inside brackets there.
        v.pipe(text, v.regex(/^(?=.*\w\.\w)[!-'*-~]{4,200}$/, 'must be an email address or a web site')),
      ),
      url,
    }),
    section({
      provider: v.literal('open-meteo'),
      apiKey: optional('The key of your subscription. CASEMENT_FORECAST_API_KEY comes before it.', text),
      apiKeyFile: optional('A file that holds the key.', text),
      url,
    }),
    section({
      provider: v.literal('mqtt'),
      topic: described('The topic on which a list of hours is published.', topic),
    }),
  ]),
);

export type ForecastOptions = v.InferOutput<typeof forecastOptions>;
