import { isIP } from 'node:net';
import * as v from 'valibot';
import { described, integerIn, optional, section, suggest, text } from '../common/options.ts';

export const DEFAULT_WEB_PORT = 8080;

const address = v.pipe(
  text,
  v.check((value) => isIP(value) > 0, 'must be an address, such as "127.0.0.1", or "0.0.0.0" for every one'),
);

const hostName = v.pipe(
  text,
  v.regex(/^[\w.-]{1,253}$/, 'must be a name such as "air.example.org", with no port or scheme'),
);

const served = section({
  port: optional('0 takes any free one.', integerIn(0, 65_535), DEFAULT_WEB_PORT),
  host: optional('The address to listen on. Any but loopback needs a password.', address, '127.0.0.1'),
  publicName: optional(
    "A name that people reach the page by, besides this machine's own. It needs a password.",
    hostName,
  ),
  viewPasswordFile: optional('A file that holds the password for looking.', text),
  controlPasswordFile: optional('A file that holds the password for commands too.', text),
});

/** A union would only say that neither of its forms fits. */
function faultOf({ issues }: v.BaseIssue<unknown>): string {
  const issue = issues?.find(({ path }) => path);
  if (!issue) return 'must be false, or an object such as { "port": 8080 }';
  const key = String(issue.path?.[0].key).slice(0, 64);
  return issue.type === 'never'
    ? `has "${key}", which is not a known key. ${suggest(key, Object.keys(served.entries))}`
    : `has "${key}", which ${issue.message}`;
}

export const webOptions = described(
  'The web page and its API, or false for none.',
  v.union([v.literal(false), served], faultOf),
);

export type WebOptions = v.InferOutput<typeof served>;
