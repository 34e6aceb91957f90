import { resolve } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import type { SecureContext } from 'node:tls';
import { InputError, messageOf } from './errors.ts';
import { readTextFile } from './text-file.ts';

const MAX_SECRET_BYTES = 1024 * 1024;

export interface Credentials {
  username?: string | undefined;
  password?: string | undefined;
  passwordFile?: string | undefined;
  /** The certificate authority to trust, in place of the system's. */
  caFile?: string | undefined;
  certFile?: string | undefined;
  keyFile?: string | undefined;
}

export type Login = Pick<Credentials, 'username' | 'password'>;

/** The environment comes first, then the password file, the options and the URL. Paths start from `folder`. */
export function readLogin(options: Credentials, url: URL, folder: string, fromEnvironment: Login): Login {
  const username = fromEnvironment.username || options.username || decodePercents(url.username);
  const password =
    fromEnvironment.password ||
    read(folder, options.passwordFile)?.replace(/[\r\n]+$/, '') ||
    options.password ||
    decodePercents(url.password);
  return { username: username || undefined, password: password || undefined };
}

/** `server` names the kind of server in an error. */
export async function readCertificates(
  { caFile, certFile, keyFile }: Credentials,
  folder: string,
  server: string,
): Promise<SecureContext> {
  const { createSecureContext } = await import('node:tls');
  const { X509Certificate } = await import('node:crypto');
  const certificates = { ca: read(folder, caFile), cert: read(folder, certFile), key: read(folder, keyFile) };
  try {
    // Node would take any text for an authority, and then blame the server's certificate.
    if (certificates.ca !== undefined) new X509Certificate(certificates.ca);
    return createSecureContext(certificates);
  } catch (error) {
    throw new InputError(
      `The ${server} caFile, certFile or keyFile cannot be used; each must be PEM (${messageOf(error)}).`,
    );
  }
}

function read(folder: string, path: string | undefined): string | undefined {
  return path === undefined ? undefined : readTextFile(resolve(folder, path), MAX_SECRET_BYTES);
}
