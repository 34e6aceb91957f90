import type { ResourceClaim } from '../drivers/claims.ts';
import { HEADER_PORT, serialDevice } from '../drivers/header-port.ts';
import type { Machine } from './machine.ts';

const I2C_ADAPTERS = '/sys/class/i2c-dev';
const USB_PORTS = '/dev/serial/by-id';

/** Adapters that lead to a screen, a camera, or the board's own memory and power chips. */
const INTERNAL_ADAPTERS = [
  // A Pi's HAT EEPROM and camera, up to the Pi 4.
  /i2c@7e205000/,
  // HDMI on a Pi 3 or earlier, a Pi 4 and a Pi 5.
  /i2c@7e805000|fef0[49]500|107d5082[08]0/,
  /hdmi|ddc|gmbus|smbus|\baux\b|amdgpu|radeon|nvidia|nvkm/i,
];

export function adapterName(machine: Machine, bus: number): string {
  return machine.read(`${I2C_ADAPTERS}/i2c-${bus}/name`)?.trim() ?? '';
}

/** The I2C buses that an installer can have wired a sensor to. */
export function sensorBuses(machine: Machine): number[] {
  const isPi = machine.read('/proc/device-tree/model')?.startsWith('Raspberry Pi') ?? false;
  const isInternal = (bus: number): boolean => {
    const name = adapterName(machine, bus);
    const parent = /^i2c-(\d+)-mux/.exec(name)?.[1];
    if (isPi && bus === 0) return true;
    return parent ? isInternal(Number(parent)) : INTERNAL_ADAPTERS.some((pattern) => pattern.test(name));
  };
  return machine
    .list(I2C_ADAPTERS)
    .map((name) => Number(name.slice('i2c-'.length)))
    .filter((bus) => !isInternal(bus))
    .sort((a, b) => a - b);
}

/** Lists the ports by names that stay the same from one boot to the next. */
export function serialPorts(machine: Machine): string[] {
  const header = serialDevice(HEADER_PORT, (link) => machine.realPath(link));
  return [header, ...machine.list(USB_PORTS).map((name) => `${USB_PORTS}/${name}`)].filter((path) =>
    machine.stat(path),
  );
}

/** Lists the files that the service would open. */
export function serialPathsIn(machine: Machine, claims: ResourceClaim[]): string[] {
  return claims.flatMap(({ serialPath }) =>
    serialPath?.startsWith('/') ? serialDevice(serialPath, (link) => machine.realPath(link)) : [],
  );
}

export function isLoginConsole(machine: Machine, path: string): boolean {
  const device = machine.deviceName(path);
  const consoles = machine.read('/sys/class/tty/console/active')?.split(/\s+/) ?? [];
  return consoles.includes(device) || machine.isUnitActive(`serial-getty@${device}.service`);
}

/** The name of a program that has the port open, such as the one behind a Zigbee stick. */
export function programUsing(machine: Machine, path: string): string | undefined {
  const device = machine.realPath(path);
  const hasItOpen = (folder: string): boolean =>
    machine.list(`${folder}/fd`).some((file) => machine.linkTarget(`${folder}/fd/${file}`) === device);
  const id = machine.list('/proc').find((name) => /^\d+$/.test(name) && hasItOpen(`/proc/${name}`));
  return id && machine.read(`/proc/${id}/comm`)?.trim();
}

/** A port that is off in `config.txt` has no device file, and one with a console garbles a sensor's replies. */
export const FREE_SERIAL_PORT =
  'Run "sudo raspi-config nonint do_serial_hw 0" and "sudo raspi-config nonint do_serial_cons 1", and reboot.';
export const ENABLE_I2C = 'Run "sudo raspi-config nonint do_i2c 0", and reboot.';
