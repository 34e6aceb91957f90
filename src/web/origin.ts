import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { isLoopback } from '../common/loopback.ts';
import { HttpError } from './http.ts';
import type { WebSettings } from './settings.ts';

const PROXY_HEADER = /^(forwarded|via|x-real-ip|x-forwarded-.*)$/;

/** Refuses a request that was meant for another site, that comes from one, or that a proxy lets in unguarded. */
export function checkOrigin(
  { headers, httpVersion }: IncomingMessage,
  { publicName, passwords }: WebSettings,
): void {
  const host = URL.parse(`http://${headers.host ?? ''}`);
  const name = host?.hostname.replace(/^\[|\]$/g, '') ?? '';
  const isNamed = (each: string | undefined): boolean => each?.toLowerCase() === name;

  if (passwords.length === 0) {
    // Unless told to, nginx adds no header, but it speaks HTTP/1.0, as no browser does.
    const isProxied = httpVersion === '1.0' || Object.keys(headers).some((key) => PROXY_HEADER.test(key));
    if (isProxied || !isLoopback(name)) {
      throw new HttpError(
        403,
        'With no password set, the page serves only this machine, as localhost and with no proxy. Add a password to "web".',
      );
    }
  } else if (!isIP(name) && !['localhost', hostname(), `${hostname()}.local`, publicName].some(isNamed)) {
    // Anyone can point a name of their own at this address, and browsers would then count their pages as ours.
    throw new HttpError(403, 'The page is not served under this name. Set it as "publicName" in "web".');
  }

  const isForeign =
    headers.origin !== undefined && URL.parse(headers.origin)?.host !== headers.host?.toLowerCase();
  // An image or a script is fetched with no Origin. A link from elsewhere is welcome.
  const isEmbedded = headers['sec-fetch-site']?.endsWith('-site') && headers['sec-fetch-dest'] !== 'document';
  if (isForeign || isEmbedded)
    throw new HttpError(
      403,
      'A page from another site may not ask this. A proxy must pass on the Host header.',
    );
}
