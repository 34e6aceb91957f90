import { codeOf, messageOf } from '../../common/errors.ts';
import type { WebOptions } from '../../config/web-options.ts';
import { SECOND_MS, type Timer } from '../../time/clock.ts';
import { WebListener, type WebParts } from '../../web/listener.ts';
import { resolveSettings, type WebSettings } from '../../web/settings.ts';
import type { Close, Extension } from './extension.ts';

const RETRY_MS = 5 * SECOND_MS;

export const web: Extension = {
  partOf({ web }) {
    // A password may have changed in its file, so every reload must find this part different.
    if (web && (web.viewPasswordFile ?? web.controlPasswordFile)) return Symbol();
    return web || undefined;
  },
  async load(site, siteFolder) {
    const settings = resolveSettings(site.web as WebOptions, siteFolder, process.env);
    return (host) => serve(settings, host);
  },
};

/** Keeps trying for the port, which another program may hold, or whose address may not be up yet. */
export function serve(settings: WebSettings, parts: WebParts): Close {
  const { clock, log } = parts;
  const listener = new WebListener(settings, parts);
  let retry: Timer | undefined;
  let isClosed = false;
  const listen = (): void =>
    void listener.listen().then(
      (url) => log.info(`The web page is at ${url}`),
      (error: unknown) => {
        if (isClosed) return;
        const cause = codeOf(error) === 'EADDRINUSE' ? 'another program has it' : messageOf(error);
        if (!retry) {
          log.warn(
            `The web page cannot use port ${settings.port}: ${cause}. Control goes on, and the port is tried again. To use another, set "web": { "port": … }.`,
          );
        }
        retry = clock.after(RETRY_MS, listen);
      },
    );
  listen();
  return () => {
    isClosed = true;
    retry?.cancel();
    return listener.close();
  };
}
