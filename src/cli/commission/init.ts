import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import * as v from 'valibot';
import { WINDOW_KINDS } from '../../actuators/role-entries.ts';
import { ENVIRONMENT_FILE } from '../../commissioning/examination.ts';
import {
  type BrokerScan,
  entryLines,
  STARTER_ROOM,
  starterRooms,
  starterSite,
} from '../../commissioning/starter-site.ts';
import { type HardwareScan, survey } from '../../commissioning/survey.ts';
import { codeOf, InputError, messageOf } from '../../common/errors.ts';
import { INSTALLED_DATA } from '../../common/service-account.ts';
import { hardwarePorts } from '../../drivers/hardware-ports.ts';
import { resolveEndpoint } from '../../mqtt/endpoint.ts';
import { mqttOptions } from '../../mqtt/options.ts';
import { realClock as clock } from '../../time/real-clock.ts';
import { INSTALLED_SITE } from '../arguments.ts';
import { printJson } from '../terminal.ts';
import { caller, loadPackage, machine, serviceOn } from './this-machine.ts';

const NO_DEVICES = 'Found no device on the broker. Those that sleep, or retain no messages, cannot be seen.';

interface InitOptions {
  config: string;
  data: string;
  broker?: string;
  list?: boolean;
  json?: boolean;
}

export async function init(options: InitOptions): Promise<void> {
  if (options.list) return listDevices(options);
  const file = resolve(options.config);
  if (machine.stat(file))
    throw new InputError(
      `${file} exists, and is left as it is. Name a new file with --config${options.broker ? ', or add --list' : ''}.`,
    );
  const service = await serviceOn(options.data);
  if (service.is !== 'stopped') {
    const cause = service.is === 'running' ? 'Casement is running.' : service.reason;
    throw new Error(`${cause} Looking for sensors could disturb those of a running service: stop it first.`);
  }

  const broker = options.broker === undefined ? undefined : await scanBroker(options.broker);
  const found = await survey({ machine, account: caller(), clock, ports: hardwarePorts(clock), loadPackage });
  writeNew(file, starterSite(found.sensors, broker));
  const rooms = [...starterRooms(found.sensors, broker?.devices ?? []).keys()];
  const steps = nextSteps(file, options.data, rooms, broker);
  if (options.json) printJson({ file, ...found, devices: broker?.devices });
  else console.log([...surveyLines(found, broker), '', `Wrote ${file}. Next:`, ...steps].join('\n'));
}

/** It touches no bus and no file, so it may run beside the service. */
async function listDevices({ broker, json }: InitOptions): Promise<void> {
  if (broker === undefined)
    throw new InputError('--list needs a broker, as in --broker mqtt://127.0.0.1:1883.');
  const { devices } = await scanBroker(broker);
  if (json) printJson({ devices });
  else console.log(devices.flatMap((device) => entryLines(device)).join('\n') || NO_DEVICES);
}

async function scanBroker(address: string): Promise<BrokerScan> {
  const { issues } = v.safeParse(mqttOptions, { url: address });
  if (issues) throw new InputError(`--broker ${issues[0].message}.`);
  const endpoint = await resolveEndpoint({ url: address }, '.', process.env);
  const { surveyBroker } = await import('../../commissioning/broker/survey-broker.ts');
  const { label: url, username } = endpoint;
  return { mqtt: username ? { url, username } : { url }, devices: await surveyBroker(endpoint, clock) };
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

function surveyLines({ i2cBuses, serialPaths, sensors, notes }: HardwareScan, broker?: BrokerScan): string[] {
  const places = [...i2cBuses.map((bus) => `I2C bus ${bus}`), ...serialPaths, '1-Wire'];
  if (broker) places.push(broker.mqtt.url);
  const devices = broker?.devices ?? [];
  const found = sensors.map(
    ({ driver, ...place }) => `Found ${driver} (${Object.entries(place).flat().join(' ')}).`,
  );
  const nothing = 'Found no sensor, so the file has a simulated one. To look again, delete the file.';
  const hasSensor = found.length > 0 || devices.some(({ kind }) => kind === 'sensor');
  return [
    `Looked on ${places.join(', ')}.`,
    ...notes,
    ...found,
    ...devices.map((device) => entryLines(device)[0].replace('// The', 'Found the')),
    ...(broker && devices.length === 0 ? [NO_DEVICES] : []),
    ...(hasSensor ? [] : [nothing]),
  ];
}

function nextSteps(file: string, dataFolder: string, rooms: string[], broker?: BrokerScan): string[] {
  const lock = `lock ${rooms.length === 1 && rooms[0] === STARTER_ROOM ? STARTER_ROOM : 'ROOM'}`;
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
    `Set ${rooms.length > 1 ? 'each' : 'the'} room's volume and schedule in it.`,
    ...(broker?.mqtt.username
      ? [
          `The broker's password was not written. Set CASEMENT_MQTT_PASSWORD in ${ENVIRONMENT_FILE}, or name a "passwordFile".`,
        ]
      : []),
    `Start the service: ${start}`,
    `Check it: ${doctor}`,
    `Lock the room before you add its window and heating: ${locking}`,
    `Give each window its "kind" (${WINDOW_KINDS.join(', ')}). Only a roof window stays shut in rain when people need air.`,
  ].map((step, index) => `  ${index + 1}. ${step}`);
}
