import { outputClaims } from '../actuators/options.ts';
import { outputsOf, sensorsOf } from '../config/site.ts';
import { sensorClaims } from '../drivers/options.ts';
import {
  adapterName,
  ENABLE_I2C,
  FREE_SERIAL_PORT,
  isLoginConsole,
  sensorBuses,
  serialPathsIn,
  serialPorts,
} from './buses.ts';
import { checkDevice, checkPackage } from './check-access.ts';
import type { SiteExamination } from './examination.ts';
import { type Finding, failure, warning } from './finding.ts';

/** Goes by files alone, so it is safe beside a running service. */
export function checkBuses(examination: SiteExamination): Finding[] {
  const { machine, site } = examination;
  const claims = [...sensorsOf(site).flatMap(sensorClaims), ...outputsOf(site).flatMap(outputClaims)];
  const buses = [...new Set(claims.flatMap(({ i2cBus }) => i2cBus ?? []))];
  const paths = [...new Set(serialPathsIn(machine, claims))];
  return [
    ...(buses.length > 0 ? [checkPackage(examination, 'i2c-bus')] : []),
    ...buses.flatMap((bus) => checkI2c(examination, bus)),
    ...(paths.length > 0 ? [checkPackage(examination, 'serialport')] : []),
    ...paths.flatMap((path) => checkSerial(examination, path)),
  ];
}

function checkI2c(examination: SiteExamination, bus: number): Finding[] {
  const { machine, site } = examination;
  const subject = `I2C bus ${bus}`;
  const path = `/dev/i2c-${bus}`;
  if (!machine.stat(path)) {
    const others = sensorBuses(machine);
    const choice =
      others.length > 0 ? `Set "bus" to ${others.join(' or ')}, or else enable this one.` : ENABLE_I2C;
    return [failure(subject, `There is no ${path}.`, choice)];
  }
  const findings = [checkDevice(examination, subject, path)];
  const hasScd30 = sensorsOf(site).some((sensor) => sensor.driver === 'scd30' && sensor.bus === bus);
  if (hasScd30 && adapterName(machine, bus).startsWith('bcm2835')) {
    findings.push(
      warning(
        subject,
        "An SCD30 stretches the clock, which this Pi's I2C controller mishandles.",
        'Add "dtoverlay=i2c-gpio,bus=3" to config.txt, move SDA to GPIO 23 and SCL to GPIO 24, and set "bus" to 3.',
      ),
    );
  }
  return findings;
}

function checkSerial(examination: SiteExamination, path: string): Finding[] {
  const { machine } = examination;
  const subject = 'serial port';
  const ports = serialPorts(machine);
  if (!machine.stat(path)) {
    const others = ports.length > 0 ? ` This machine has ${ports.join(', ')}.` : '';
    const isOnHeader = /^\/dev\/(serial\d|ttyAMA|ttyS)/.test(path);
    const fix = isOnHeader ? FREE_SERIAL_PORT : `Plug its adapter in.${others}`;
    return [failure(subject, `There is no ${path}.`, fix)];
  }
  if (isLoginConsole(machine, path))
    return [failure(subject, `${path} is a login console.`, FREE_SERIAL_PORT)];
  const findings = [checkDevice(examination, subject, path)];
  const stable = ports.find((port) => machine.realPath(port) === path);
  if (stable && /^\/dev\/tty(USB|ACM)/.test(path))
    findings.push(warning(subject, `${path} may be another adapter after a reboot.`, `Name it ${stable}.`));
  return findings;
}
