import { isObject } from '../common/is-object.ts';
import { type KeyPath, keyName } from '../config/problem.ts';
import { parseSyntax } from '../config/syntax.ts';

const LEFT_OUT = 'left-out';
/** It passes the site file's checks, so that a restored gateway runs, and it can never be reached. */
const LEFT_OUT_ADDRESS = `https://${LEFT_OUT}.invalid/${LEFT_OUT}`;

const LOGIN_KEYS = ['username', 'password', 'token', 'apiKey'];
/** A module's options have whatever names its author chose. */
const SECRET_OPTION = /user|login|pass|pwd|token|secret|key|auth|credential/i;
const PLAIN_ADDRESS_KEYS = ['$schema', 'pageUrl'];
const ADDRESS = /^\s*[a-z][a-z\d+]*:\/\//i;
/** These name a server, which is no secret. Any other address may be one as a whole, as a calendar's or a topic's is. */
const SERVER_PROTOCOL = /^(mqtts?|smtps?|postgres(ql)?|tcp):$/;
const SCRIPT = /^[\w./-]+\.(py|sh|[cm]?js|ts|rb|pl)$/;

export interface PublicSite {
  siteText: string;
  /** Names each key whose value was replaced. */
  leftOut: string[];
}

/** Writes a site file anew without its secrets. Comments go too, since one may hold an old password. */
export function withoutSecrets(siteText: string): PublicSite {
  const leftOut: string[] = [];
  const copy = (value: unknown, path: KeyPath): unknown => {
    if (Array.isArray(value)) return value.map((member, index) => copy(member, [...path, index]));
    if (isObject(value))
      return Object.fromEntries(
        Object.entries(value).map(([key, member]) => [key, copy(member, [...path, key])]),
      );
    const kept = publicPartOf(value, path);
    if (kept !== value) leftOut.push(keyName(path));
    return kept;
  };
  return { siteText: `${JSON.stringify(copy(parseSyntax(siteText).json, []), null, 2)}\n`, leftOut };
}

function publicPartOf(value: unknown, path: KeyPath): unknown {
  if (typeof value === 'number' && isSecretOption(path)) return LEFT_OUT;
  if (typeof value !== 'string') return value;
  const key = String(path.at(-1));
  if (path[0] === 'handlers') {
    const isProgram = path[2] === 'command' && (path[3] === 0 || SCRIPT.test(value));
    return isProgram ? value : LEFT_OUT;
  }
  if (LOGIN_KEYS.includes(key) || (isSecretOption(path) && !key.endsWith('File'))) return LEFT_OUT;
  const url = key === 'url' || ADDRESS.test(value) ? URL.parse(value) : null;
  if (!url) return value;
  if (!SERVER_PROTOCOL.test(url.protocol) && !PLAIN_ADDRESS_KEYS.includes(key)) return LEFT_OUT_ADDRESS;
  const whole = url.href;
  [url.username, url.password] = ['', ''];
  for (const name of [...url.searchParams.keys()])
    if (SECRET_OPTION.test(name)) url.searchParams.delete(name);
  return url.href === whole ? value : url.href;
}

function isSecretOption(path: KeyPath): boolean {
  const start = path.indexOf('options');
  return start >= 0 && SECRET_OPTION.test(path.slice(start + 1).join('.'));
}
