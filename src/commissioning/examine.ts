import { messageOf } from '../common/errors.ts';
import { readSite } from '../config/read-site.ts';
import type { Site } from '../config/site.ts';
import { SECOND_MS, withinTime } from '../time/clock.ts';
import { type Account, findAccount } from './accounts.ts';
import { checkAlerts } from './check-alerts.ts';
import { checkBroker, serviceEnvironment } from './check-broker.ts';
import { checkBuses } from './check-buses.ts';
import { checkCalendars, checkTerms } from './check-calendars.ts';
import { checkDevices } from './check-devices.ts';
import { checkFiles } from './check-files.ts';
import { checkForecast } from './check-forecast.ts';
import { checkGpio } from './check-gpio.ts';
import { checkClock, checkDisk, checkZone } from './check-machine.ts';
import { checkSensors } from './check-sensors.ts';
import { checkService, checkUnit } from './check-service.ts';
import { checkAdaptiveLimits, checkWeatherSensors, checkWindowKinds } from './check-weather.ts';
import type { DoctorContext, Examination, SiteExamination } from './examination.ts';
import { asSentence, type Finding, failure, ok } from './finding.ts';
import { safetyPoints } from './safety-points.ts';

const CHECK_TIMEOUT_SECONDS = 20;

export interface DoctorReport {
  ok: boolean;
  findings: Finding[];
  safety: string[];
}

type Checks<Seen> = Record<string, (seen: Seen) => Finding | Finding[] | Promise<Finding | Finding[]>>;

const MACHINE_CHECKS: Checks<Examination> = {
  clock: checkClock,
  disk: checkDisk,
  unit: checkUnit,
  service: checkService,
};

const SITE_CHECKS: Checks<SiteExamination> = {
  files: checkFiles,
  buses: checkBuses,
  GPIO: checkGpio,
  sensors: checkSensors,
  devices: checkDevices,
  windows: checkWindowKinds,
  weather: checkWeatherSensors,
  limits: checkAdaptiveLimits,
  forecast: checkForecast,
  calendars: checkCalendars,
  terms: checkTerms,
  alerts: checkAlerts,
  broker: checkBroker,
  'time zone': checkZone,
};

/** Runs every check at once. None switches an output, and one that hangs or throws costs only its own findings. */
export async function examine(context: DoctorContext): Promise<DoctorReport> {
  // First, since reading the site file may end root's rights.
  const environment = serviceEnvironment(context);
  const examination = { ...context, environment, account: serviceAccount(context) };
  const { site, finding } = checkSite(examination);
  const results = await Promise.all([
    ...(site ? runAll(SITE_CHECKS, { ...examination, site }) : []),
    ...runAll(MACHINE_CHECKS, examination),
  ]);
  // Two checks may need the same package.
  const findings = [
    ...new Map([finding, ...results.flat()].map((one) => [JSON.stringify(one), one])).values(),
  ];
  return {
    ok: findings.every(({ level }) => level !== 'failure'),
    findings,
    safety: site ? safetyPoints(site) : [],
  };
}

/** A service that is run by hand is taken to run as the owner of its data. */
function serviceAccount({ machine, isForUnit, dataFolder, caller }: DoctorContext): Account {
  const user = isForUnit ? 'casement' : machine.stat(dataFolder)?.uid;
  return (user === undefined ? undefined : findAccount(machine, user)) ?? caller;
}

function checkSite({ machine, configPath }: Examination): { site?: Site; finding: Finding } {
  try {
    return {
      site: readSite(machine.pathOf(configPath)),
      finding: ok('site file', `${configPath} is valid.`),
    };
  } catch (error) {
    const fix =
      machine.read(configPath) !== undefined
        ? 'Correct it. The checks that depend on it were left out.'
        : 'Use sudo, name it with --config, or write one with "sudo casement init".';
    return { finding: failure('site file', messageOf(error), fix) };
  }
}

function runAll<Seen extends Examination>(checks: Checks<Seen>, seen: Seen): Promise<Finding[]>[] {
  const tooLate = (): Error => new Error(`it took over ${CHECK_TIMEOUT_SECONDS} s`);
  return Object.entries(checks).map(([subject, check]) =>
    withinTime(
      seen.clock,
      CHECK_TIMEOUT_SECONDS * SECOND_MS,
      async () => [await check(seen)].flat(),
      tooLate,
    ).catch((error: unknown) => [
      failure(
        subject,
        asSentence(`the check did not finish: ${messageOf(error)}`),
        'Run it again, with sudo.',
      ),
    ]),
  );
}
