import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { type DoctorReport, examine } from '../../commissioning/examine.ts';
import type { Finding } from '../../commissioning/finding.ts';
import { INSTALLED_DATA } from '../../common/service-account.ts';
import { chardevChips } from '../../drivers/gpio/chardev.ts';
import { sysfsChips } from '../../drivers/gpio/sysfs.ts';
import { hardwarePorts } from '../../drivers/hardware-ports.ts';
import { printable } from '../../recordings/notes.ts';
import { SECOND_MS } from '../../time/clock.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import { systemZone } from '../../time/system-zone.ts';
import { describeSample } from '../describe-sample.ts';
import { printJson, wrap } from '../terminal.ts';
import { caller, loadPackage, machine, serviceOn } from './this-machine.ts';

const COLUMNS = 100;
const MARKS: Record<Finding['level'], string> = { ok: 'ok    ', warning: 'WARN  ', failure: 'FAIL  ' };

export async function doctor(options: { config: string; data: string; json?: boolean }): Promise<void> {
  const dataFolder = resolve(options.data);
  const diagnosis = await examine({
    machine,
    configPath: resolve(options.config),
    dataFolder,
    isForUnit: dataFolder === INSTALLED_DATA,
    caller: caller(),
    environment: process.env,
    service: await serviceOn(dataFolder),
    clock,
    systemZone: systemZone(),
    ports: hardwarePorts(clock),
    gpioBackends: { sysfs: sysfsChips, chardev: chardevChips },
    loadPackage,
    isClockSynchronised,
    describeSample,
  });
  if (options.json) printJson(diagnosis);
  // A finding may quote a device or a server.
  else console.log(reportLines(diagnosis).map(printable).join('\n'));
  // A check that ran out of time may have left a socket or a thread open.
  process.stdout.write('', () => process.exit(diagnosis.ok ? 0 : 1));
}

/** timedatectl has the kernel's word, whichever program sets the time. */
async function isClockSynchronised(): Promise<boolean> {
  if (!machine.stat('/run/systemd/system')) return false;
  const words = ['show', '--property=NTPSynchronized', '--value'];
  return new Promise((answer) =>
    execFile('timedatectl', words, { timeout: 10 * SECOND_MS }, (_error, text) =>
      answer(text.trim() === 'yes'),
    ),
  );
}

function reportLines({ findings, safety }: DoctorReport): string[] {
  const count = (level: Finding['level']): number => findings.filter((one) => one.level === level).length;
  return [
    ...findings.flatMap(({ subject, level, message, fix }) => [
      ...hanging(MARKS[level], `${subject}: ${message}`),
      // On one line, so that a command in it can be copied.
      ...(fix === null ? [] : [`      Fix: ${fix}`]),
    ]),
    ...(safety.length > 0 ? ['', 'Software cannot see to these. Check each yourself:'] : []),
    ...safety.flatMap((point) => hanging('  - ', point)),
    '',
    `${count('failure')} failure(s), ${count('warning')} warning(s).`,
  ];
}

function hanging(mark: string, text: string): string[] {
  return text
    .split('\n')
    .flatMap((line) => wrap(line, COLUMNS - mark.length))
    .map((line, index) => `${index === 0 ? mark : ' '.repeat(mark.length)}${line}`);
}
