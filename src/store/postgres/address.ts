import { unescape as decodePercents } from 'node:querystring';
import type { SecureContext } from 'node:tls';
import { type Credentials, readCertificates, readLogin } from '../../common/credentials.ts';
import { InputError } from '../../common/errors.ts';

/** Whichever of these asks for TLS, the certificate and its name are verified. */
const QUERIES = ['', '?sslmode=require', '?sslmode=verify-ca', '?sslmode=verify-full'];

export const URL_RULE =
  'must look like postgres://host:5432/database, with ?sslmode=verify-full for TLS and no other parameter';

export interface PostgresOptions extends Credentials {
  /** Such as `postgres://host:5432/database?sslmode=verify-full`. */
  url: string;
}

/** How to reach a database and log in. */
export interface Address {
  /** Holds no credentials, so it is the only part that may be logged. */
  label: string;
  host: string;
  port: number;
  database: string;
  user: string;
  password: string | undefined;
  secureContext: SecureContext | undefined;
}

export function isPostgresUrl(text: string): boolean {
  const url = URL.parse(text);
  if (!url || !['postgres:', 'postgresql:'].includes(url.protocol)) return false;
  // A stray "@" or "#" means that a password was not escaped, and part of it would end up in the label.
  return (
    /^[^%]+$/.test(url.hostname) && /^\/[^/@]+$/.test(url.pathname) && QUERIES.includes(url.search + url.hash)
  );
}

export function labelOf(text: string): string {
  const url = new URL(text);
  return `postgres://${url.hostname}:${portOf(url)}${url.pathname}`;
}

/** Reads the credentials and certificates. Relative paths start from `folder`. */
export async function resolveAddress(
  options: PostgresOptions,
  folder: string,
  environment: NodeJS.ProcessEnv,
): Promise<Address> {
  if (!isPostgresUrl(options.url)) throw new InputError(`The PostgreSQL url ${URL_RULE}.`);
  const url = new URL(options.url);
  const { username, password } = readLogin(options, url, folder, {
    username: environment.CASEMENT_POSTGRES_USERNAME,
    password: environment.CASEMENT_POSTGRES_PASSWORD,
  });
  if (!username) throw new InputError('PostgreSQL needs a "username", or CASEMENT_POSTGRES_USERNAME.');
  const usesTls = url.search || options.caFile || options.certFile || options.keyFile;
  return {
    label: labelOf(options.url),
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: portOf(url),
    database: decodePercents(url.pathname.slice(1)),
    user: username,
    password,
    secureContext: usesTls ? await readCertificates(options, folder, 'PostgreSQL') : undefined,
  };
}

function portOf(url: URL): number {
  return Number(url.port || 5432);
}
