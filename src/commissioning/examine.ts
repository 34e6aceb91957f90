import { messageOf } from '../common/errors.ts';
import { readSite } from '../config/read-site.ts';
import type { Site } from '../config/site.ts';
import { SECOND_MS, waitAtMost } from '../time/clock.ts';
import { type Account, findAccount } from './accounts.ts';
import { checkFiles } from './check-access.ts';
import { checkBroker, serviceEnvironment } from './check-broker.ts';
import { checkBuses } from './check-buses.ts';
import { checkGpio } from './check-gpio.ts';
import { checkSensors } from './check-sensors.ts';
import { checkClock, checkDisk, checkService, checkUnit, checkZone } from './check-system.ts';
import type { Examination, SiteExamination, Surroundings } from './examination.ts';
import { asSentence, type Finding, failure, ok } from './finding.ts';
import { safetyPoints } from './safety-points.ts';

const LONGEST_CHECK_SECONDS = 20;

export interface Diagnosis {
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
  broker: checkBroker,
  'time zone': checkZone,
};

/** Runs every check at once. None switches an output, and one that hangs or throws costs only its own findings. */
export async function examine(surroundings: Surroundings): Promise<Diagnosis> {
  // First, since reading the site file may end root's rights.
  const environment = serviceEnvironment(surroundings);
  const examination = { ...surroundings, environment, account: serviceAccount(surroundings) };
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
function serviceAccount({ machine, isForUnit, dataFolder, caller }: Surroundings): Account {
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
  return Object.entries(checks).map(async ([subject, check]) => {
    const unfinished = (reason: string): Finding[] => [
      failure(subject, asSentence(`the check did not finish: ${reason}`), 'Run it again, with sudo.'),
    ];
    let findings = unfinished(`it took over ${LONGEST_CHECK_SECONDS} s`);
    const run = async (): Promise<void> => {
      try {
        findings = [await check(seen)].flat();
      } catch (error) {
        findings = unfinished(messageOf(error));
      }
    };
    await waitAtMost(seen.clock, LONGEST_CHECK_SECONDS * SECOND_MS, run());
    return findings;
  });
}
