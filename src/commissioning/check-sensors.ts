import { dirname } from 'node:path';
import type { Subscription } from 'rxjs';
import { type SensorOptions, sensorClaims, warmUpSecondsOf } from '../drivers/options.ts';
import { isPlausible } from '../drivers/plausible.ts';
import type { Sample } from '../drivers/sample.ts';
import { SensorBank } from '../drivers/sensor-bank.ts';
import { OUTDOOR, type SensorStatus } from '../rpc/service-requests.ts';
import { type Clock, SECOND_MS, waitAtMost } from '../time/clock.ts';
import { isLoginConsole, serialPathsIn } from './buses.ts';
import type { SiteExamination } from './examination.ts';
import { asSentence, type Finding, failure, ok, warning } from './finding.ts';

/** An SCD4x takes about six seconds over its first sample. */
const READ_TIMEOUT_SECONDS = 15;
/** One fault may be chance, such as a stretched clock. */
const FAULTS_ENDURED = 2;
const MEND_SENSOR = 'Check its wiring, its supply and its entry in the site file.';

export function checkSensors(examination: SiteExamination): Promise<Finding[]> {
  const { site, service, clock, ports, machine, configPath } = examination;
  const { gpioChip, gpioBackend, altitudeM } = site;
  const siteFolder = machine.pathOf(dirname(configPath));
  // No MQTT sensor is opened here.
  const broker = undefined as never;
  const bank = new SensorBank({ clock, ports, broker, siteFolder, gpioChip, gpioBackend, altitudeM });

  const check = async (label: string, options: SensorOptions): Promise<Finding> => {
    const subject = `sensor ${label}`;
    const warn = (message: string, fix: string): Finding => warning(subject, message, fix);
    if (options.driver === 'simulated')
      return warn('It is simulated: its readings are made up.', 'Name a real sensor in the site file.');
    if (service.is === 'running')
      return judgeReport(examination, subject, options, service.status.sensors[label]);
    if (service.is === 'unreachable')
      return warn('Not read, since the service may be using it.', 'Mend the finding on the service.');
    if (options.driver === 'mqtt')
      return warn('Not read: only the service listens to it.', 'Start the service, and look again.');
    if (serialPathsIn(machine, sensorClaims(options)).some((path) => isLoginConsole(machine, path)))
      return warn('Not read, since its port is a login console.', 'Mend the finding on the port.');
    return judgeReading(examination, subject, options, await readOnce(bank, options, clock));
  };
  const places = [[OUTDOOR, site.outdoor] as const, ...Object.entries(site.rooms)];
  return Promise.all(
    places.flatMap(([place, options]) =>
      Object.entries(options?.sensors ?? {}).map(([name, sensor]) => check(`${place}/${name}`, sensor)),
    ),
  );
}

function judgeReport(
  { describeSample }: SiteExamination,
  subject: string,
  options: SensorOptions,
  report: SensorStatus | undefined,
): Finding {
  if (!report)
    return warning(subject, 'The running service does not have it.', 'Run "sudo casement reload".');
  const { sample, ageSeconds, fault } = report;
  if (fault !== null) return failure(subject, asSentence(fault), MEND_SENSOR);
  if (sample) return ok(subject, `The service read ${describeSample(sample)}, ${ageSeconds} s ago.`);
  const warmUpSeconds = warmUpSecondsOf(options);
  return warmUpSeconds > 0
    ? warning(subject, `It is only warming up, which takes ${warmUpSeconds} s.`, 'Look again after that.')
    : warning(
        subject,
        'The service has no reading from it yet.',
        'Look again in a minute, or once it is due to report.',
      );
}

interface Reading {
  sample: Sample | undefined;
  fault: string | undefined;
}

function judgeReading(
  { machine, describeSample }: SiteExamination,
  subject: string,
  options: SensorOptions,
  { sample, fault }: Reading,
): Finding {
  if (!sample)
    return failure(
      subject,
      asSentence(fault ?? `it gave no reading in ${READ_TIMEOUT_SECONDS} s`),
      MEND_SENSOR,
    );
  const reads = `It reads ${describeSample(sample)}`;
  const coldSeconds = Math.ceil(
    warmUpSecondsOf(options) - Number.parseFloat(machine.read('/proc/uptime') ?? ''),
  );
  if (coldSeconds > 0)
    return warning(subject, `${reads}, but is still warming up.`, `Look again in ${coldSeconds} s.`);
  const isImpossible = (['co2', 'temperature'] as const).some(
    (quantity) => sample[quantity] !== undefined && !isPlausible[quantity](sample[quantity]),
  );
  if (isImpossible) return failure(subject, `${reads}, which cannot be.`, MEND_SENSOR);
  return fault ? warning(subject, `${reads}. ${asSentence(fault)}`, MEND_SENSOR) : ok(subject, `${reads}.`);
}

async function readOnce(bank: SensorBank, options: SensorOptions, clock: Clock): Promise<Reading> {
  const faults: string[] = [];
  let sample: Sample | undefined;
  let subscription: Subscription | undefined;
  const answered = new Promise<void>((resolve) => {
    const onFault = (fault: string): void => {
      if (faults.push(fault) >= FAULTS_ENDURED) resolve();
    };
    const atOnce = 'warmUpSeconds' in options ? { ...options, warmUpSeconds: 0 } : options;
    subscription = bank.open(atOnce, onFault).subscribe((heard) => {
      sample = heard;
      resolve();
    });
  });
  await waitAtMost(clock, READ_TIMEOUT_SECONDS * SECOND_MS, answered);
  subscription?.unsubscribe();
  return { sample, fault: faults.at(-1) };
}
