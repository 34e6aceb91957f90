import { detectSensors } from '../drivers/detect.ts';
import { barrierTo } from './accounts.ts';
import {
  ENABLE_I2C,
  FREE_SERIAL_PORT,
  isLoginConsole,
  programUsing,
  sensorBuses,
  serialPorts,
} from './buses.ts';
import { checkPackage } from './check-access.ts';
import type { Examination } from './examination.ts';

/** A sensor's entry in the site file. */
export interface SensorEntry {
  driver: string;
}

export interface HardwareScan {
  i2cBuses: number[];
  serialPaths: string[];
  sensors: SensorEntry[];
  /** Where it could not look, and why. */
  notes: string[];
}

/** The account is that of whoever is looking. */
type SurveyParts = Pick<Examination, 'machine' | 'account' | 'clock' | 'ports' | 'loadPackage'>;

/** Looks for sensors on every bus and port where that can do no harm. */
export async function survey(parts: SurveyParts): Promise<HardwareScan> {
  const { machine, account, clock, ports } = parts;
  const notes: string[] = [];
  // To a driver, a bus that it cannot open looks the same as one with nothing on it.
  const missing = (name: string): string | undefined => {
    const { message, fix } = checkPackage(parts, name);
    return fix === null ? undefined : `${message} ${fix}`;
  };
  const closedToUser = (path: string): string | undefined =>
    barrierTo(machine, account, path, 'write') ? 'this user may not open it. Use sudo.' : undefined;
  const serialObstacle = (path: string): string | undefined => {
    if (isLoginConsole(machine, path))
      return `it is a login console. If a sensor is on it: ${FREE_SERIAL_PORT}`;
    const program = programUsing(machine, path);
    return program ? `${program} has it open.` : (closedToUser(path) ?? missing('serialport'));
  };
  const isFree = (path: string, obstacleTo: (path: string) => string | undefined): boolean => {
    const obstacle = obstacleTo(path);
    if (obstacle) notes.push(`${path} was left alone: ${obstacle}`);
    return !obstacle;
  };

  const buses = sensorBuses(machine);
  if (buses.length === 0) notes.push(`There is no I2C bus for sensors. ${ENABLE_I2C}`);
  const i2cBuses = buses.filter((bus) =>
    isFree(`/dev/i2c-${bus}`, (path) => closedToUser(path) ?? missing('i2c-bus')),
  );
  const serialPaths = serialPorts(machine).filter((path) => isFree(path, serialObstacle));
  const onFault = (fault: string): number => notes.push(fault);
  const sensors = (await detectSensors({ clock, ports, i2cBuses, serialPaths, onFault })) as SensorEntry[];
  return { i2cBuses, serialPaths, sensors, notes };
}
