import { dirname, resolve } from 'node:path';
import { hiddenFolderOf } from '../common/service-account.ts';
import { secretFilesOfChannel } from '../config/alert-options.ts';
import { type Site, sensorsOf } from '../config/site.ts';
import { barrierTo, groupName, STRANGER } from './accounts.ts';
import { ENVIRONMENT_FILE, type SiteExamination } from './examination.ts';
import { type Finding, failure, ok, warning } from './finding.ts';

/** These are paths as the site file writes them, with a gap for each that it leaves out. */
type NamedFiles = (string | undefined)[];

/** The service must be able to read the files that it needs, and nobody else those with a secret. */
export function checkFiles(examination: SiteExamination): Finding[] {
  const { machine, account, configPath, isForUnit, site } = examination;
  const inFull = (paths: NamedFiles): string[] =>
    paths.flatMap((path) => (path === undefined ? [] : resolve(dirname(configPath), path)));
  const needed = inFull([configPath, ...secretFilesOf(site), ...plainFilesOf(site)]);
  const secret = inFull([
    holdsSecret(site) ? configPath : undefined,
    isForUnit ? ENVIRONMENT_FILE : undefined,
    ...secretFilesOf(site),
  ]);
  const group = groupName(machine, account.gids[0] ?? 0) ?? account.name;

  const unreadable = [...new Set(needed)].flatMap((path) => {
    if (!machine.stat(path))
      return failure('files', `There is no ${path}.`, 'Correct its path in the site file.');
    if (isForUnit && hiddenFolderOf(machine.realPath(path) ?? path))
      return failure('files', `The unit hides ${path} from the service.`, 'Move it to /etc/casement.');
    const barrier = barrierTo(machine, account, path, 'read');
    if (!barrier) return [];
    const fix = `Run "sudo chgrp ${group} ${barrier}" and "sudo chmod g+rX ${barrier}".`;
    return failure('files', `The user ${account.name} may not read ${path}.`, fix);
  });
  const exposed = [...new Set(secret)]
    .filter((path) => machine.stat(path) && !barrierTo(machine, STRANGER, path, 'read'))
    .map((path) =>
      warning(
        'files',
        `Every user can read the secret in ${path}.`,
        `Run "sudo chgrp ${group} ${path}" and "sudo chmod 640 ${path}".`,
      ),
    );
  const findings = [...unreadable, ...exposed];
  return findings.length > 0
    ? findings
    : [ok('files', `${account.name} may read them, and no secret is exposed.`)];
}

/** The address of a calendar, a topic, a webhook or a heartbeat is itself a secret. */
function holdsSecret({ mqtt, postgres, forecast, alerts = {}, calendars = {} }: Site): boolean {
  const channels = Object.values(alerts);
  return (
    [mqtt, postgres, ...channels].some((login) => login?.password || URL.parse(login?.url ?? '')?.password) ||
    channels.some(({ driver }) => driver !== 'email') ||
    Object.values(calendars).some(({ url }) => url) ||
    (forecast !== undefined && 'apiKey' in forecast)
  );
}

function secretFilesOf({ mqtt, postgres, web, forecast, alerts = {} }: Site): NamedFiles {
  return [
    ...Object.values(alerts).flatMap(secretFilesOfChannel),
    ...[mqtt, postgres].flatMap((login) => [login?.passwordFile, login?.keyFile]),
    ...(web ? [web.viewPasswordFile, web.controlPasswordFile] : []),
    forecast?.provider === 'open-meteo' ? forecast.apiKeyFile : undefined,
  ];
}

function plainFilesOf(site: Site): NamedFiles {
  const steps = Object.values(site.rooms).flatMap(({ chain }) => chain ?? []);
  const parts = [
    ...sensorsOf(site),
    ...steps,
    ...Object.values(site.lifecycles ?? {}),
    ...Object.values(site.calendars ?? {}),
  ];
  return [
    ...[site.mqtt, site.postgres].flatMap((login) => [login?.caFile, login?.certFile]),
    ...Object.values(site.alerts ?? {}).map(({ caFile }) => caFile),
    ...parts.map((part) => ('file' in part ? part.file : undefined)),
  ];
}
