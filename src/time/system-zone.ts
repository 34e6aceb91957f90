import { existsSync, realpathSync } from 'node:fs';

const LOCAL_TIME = '/etc/localtime';

/** Intl is the last resort, since loading it costs the service memory for good. */
export function systemZone(): string | undefined {
  const file = process.env.TZ === undefined && existsSync(LOCAL_TIME) ? realpathSync(LOCAL_TIME) : '';
  return (
    /zoneinfo\/(?:posix\/|right\/)?(.+)/.exec(file)?.[1] ??
    new Intl.DateTimeFormat().resolvedOptions().timeZone
  );
}
