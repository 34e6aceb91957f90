import { codeOf, messageOf } from '../../common/errors.ts';
import type { WebOptions } from '../../config/web-options.ts';
import { SECOND_MS, type Timer } from '../../time/clock.ts';
import { WebListener, type WebParts } from '../../web/listener.ts';
import { resolveSettings, type WebSettings } from '../../web/settings.ts';
import type { Close, Extension } from './extension.ts';

const RETRY_MS = 5 * SECOND_MS;

export const web: Extension = {
  // The passwords count, and not their files' names. A restart at every reload would cut off the page that asked for it.
  partOf: ({ web }, siteFolder) => (web ? resolveSettings(web, siteFolder, process.env) : undefined),
  async load(site, siteFolder) {
    const settings = resolveSettings(site.web as WebOptions, siteFolder, process.env);
    return (host) => serve(settings, { ...host, editing: host });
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
