import { resolve } from 'node:path';
import { InputError } from '../common/errors.ts';
import { isLoopback } from '../common/loopback.ts';
import { readTextFile } from '../common/text-file.ts';
import type { WebOptions } from '../config/web-options.ts';

const MAX_FILE_BYTES = 1024 * 1024;
export const MIN_PASSWORD_LENGTH = 8;
export const MAX_PASSWORD_LENGTH = 256;

/** Control includes viewing. */
export type AccessLevel = 'view' | 'control';

export interface WebSettings extends Pick<WebOptions, 'host' | 'port' | 'publicName'> {
  /** With none, only this machine is served. With any, this machine needs one too. */
  passwords: [right: AccessLevel, password: string][];
}

/** Reads the passwords. Relative paths start from `folder`, the site file's. */
export function resolveSettings(
  options: WebOptions,
  folder: string,
  environment: NodeJS.ProcessEnv,
): WebSettings {
  const { host, port, publicName } = options;
  const passwords: WebSettings['passwords'] = [];
  for (const right of ['view', 'control'] as const) {
    const file = options[`${right}PasswordFile`];
    const password =
      environment[`CASEMENT_WEB_${right.toUpperCase()}_PASSWORD`] ||
      (file && readTextFile(resolve(folder, file), MAX_FILE_BYTES).replace(/[\r\n]+$/, ''));
    if (password === undefined) continue;
    if (password.length < MIN_PASSWORD_LENGTH || password.length > MAX_PASSWORD_LENGTH) {
      throw new InputError(
        `The web page's ${right} password must have ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`,
      );
    }
    if (password === passwords[0]?.[1])
      throw new InputError("The web page's two passwords are the same, so whoever may look could command.");
    passwords.push([right, password]);
  }
  if (passwords.length === 0 && (!isLoopback(host) || publicName)) {
    throw new InputError(
      `The web page needs a password to be reached at ${publicName ?? host}. Add "viewPasswordFile" or "controlPasswordFile" to "web", or set CASEMENT_WEB_VIEW_PASSWORD for this command.`,
    );
  }
  return { host, port, publicName, passwords };
}
