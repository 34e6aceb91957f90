import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { WINDOW_KINDS } from '../../actuators/role-entries.ts';
import { STARTER_ROOM, starterSite } from '../../commissioning/starter-site.ts';
import { type HardwareScan, survey } from '../../commissioning/survey.ts';
import { codeOf, InputError, messageOf } from '../../common/errors.ts';
import { INSTALLED_DATA } from '../../common/service-account.ts';
import { hardwarePorts } from '../../drivers/hardware-ports.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import { INSTALLED_SITE } from '../arguments.ts';
import { printJson } from '../terminal.ts';
import { caller, loadPackage, machine, serviceOn } from './this-machine.ts';

export async function init(options: { config: string; data: string; json?: boolean }): Promise<void> {
  const file = resolve(options.config);
  if (machine.stat(file))
    throw new InputError(`${file} exists, and is left as it is. Name a new file with --config.`);
  const service = await serviceOn(options.data);
  if (service.is !== 'stopped') {
    const cause = service.is === 'running' ? 'Casement is running.' : service.reason;
    throw new Error(`${cause} Looking for sensors could disturb those of a running service: stop it first.`);
  }

  const found = await survey({ machine, account: caller(), clock, ports: hardwarePorts(clock), loadPackage });
  writeNew(file, starterSite(found.sensors));
  if (options.json) printJson({ file, ...found });
  else
    console.log(
      [...surveyLines(found), '', `Wrote ${file}. Next:`, ...nextSteps(file, options.data)].join('\n'),
    );
}

function writeNew(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx', flush: true });
  } catch (error) {
    const cause =
      codeOf(error) === 'EACCES' ? 'use sudo, or name another file with --config' : messageOf(error);
    throw new InputError(`Cannot write ${file}: ${cause}.`);
  }
}

function surveyLines({ i2cBuses, serialPaths, sensors, notes }: HardwareScan): string[] {
  const places = [...i2cBuses.map((bus) => `I2C bus ${bus}`), ...serialPaths, '1-Wire'];
  const found = sensors.map(
    ({ driver, ...place }) => `Found ${driver} (${Object.entries(place).flat().join(' ')}).`,
  );
  const nothing = 'Found no sensor, so the file has a simulated one. To look again, delete the file.';
  return [`Looked on ${places.join(', ')}.`, ...notes, ...(found.length > 0 ? found : [nothing])];
}

function nextSteps(file: string, dataFolder: string): string[] {
  const lock = `lock ${STARTER_ROOM}`;
  const data = `--data ${dataFolder === INSTALLED_DATA ? './data' : dataFolder}`;
  const [start, doctor, locking] =
    file === INSTALLED_SITE
      ? [
          'sudo casement install && sudo systemctl start casement',
          'sudo casement doctor',
          `sudo casement ${lock}`,
        ]
      : [`run --config ${file}`, `doctor --config ${file}`, lock].map((words) => `casement ${words} ${data}`);
  return [
    "Set the room's volume and schedule in it.",
    `Start the service: ${start}`,
    `Check it: ${doctor}`,
    `Lock the room before you add its window and heating: ${locking}`,
    `Give each window its "kind" (${WINDOW_KINDS.join(', ')}). Only a roof window stays shut in rain when people need air.`,
  ].map((step, index) => `  ${index + 1}. ${step}`);
}
