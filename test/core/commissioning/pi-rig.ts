import { chmodSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describeSample } from '../../../src/cli/describe-sample.ts';
import type { DoctorContext } from '../../../src/commissioning/examination.ts';
import { examine } from '../../../src/commissioning/examine.ts';
import { Machine } from '../../../src/commissioning/machine.ts';
import { SENSOR_KINDS } from '../../../src/drivers/catalogue.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { temporaryFolder } from '../../support/processes.ts';
import { BankRig } from '../drivers/bank-rig.ts';

export const ROOT_USER = { name: 'root', uid: 0, gids: [0] };
export const SITE = '/etc/casement/site.json';
export const DATA = '/var/lib/casement';

// Virtual time would run out while a driver loads.
for (const kind of Object.values(SENSOR_KINDS)) {
  const driver = await kind.load?.();
  kind.load = async () => driver;
}

/** The files of a healthy Pi 4 with Casement installed. All belong to one group, which the service is in. */
export class PiRig extends BankRig {
  override readonly clock = new VirtualClock(Date.parse('2027-01-11T12:00Z'));
  readonly machine = new Machine(temporaryFolder());

  constructor() {
    super();
    chmodSync(this.machine.pathOf('/'), 0o755);
    this.write('/etc/passwd', 'root:x:0:0::/root:/bin/sh\ncasement:x:60123:60123::/:/bin/false\n');
    this.write('/etc/group', `i2c:x:${this.machine.stat('/').gid}:pi,casement\ncasement:x:60123:\n`);
    this.write('/proc/device-tree/model', 'Raspberry Pi 4 Model B Rev 1.5\0');
    this.write('/proc/uptime', '4000.00 15000.00\n');
    this.write('/sys/class/gpio/export', '', 0o660);
    this.write('/etc/systemd/system/casement.service');
    this.link(
      '/etc/systemd/system/multi-user.target.wants/casement.service',
      '/etc/systemd/system/casement.service',
    );
    this.write(`${DATA}/casement.db`);
    this.chmod(DATA, 0o770);
    this.addBus(1, 'bcm2835 (i2c@7e804000)');
  }

  write(path: string, text = '', mode = 0o644): void {
    this.makeFolder(dirname(path));
    writeFileSync(this.machine.pathOf(path), text);
    this.chmod(path, mode);
  }

  link(path: string, target: string): void {
    this.makeFolder(dirname(path));
    symlinkSync(relative(dirname(path), target), this.machine.pathOf(path));
  }

  chmod(path: string, mode: number): void {
    chmodSync(this.machine.pathOf(path), mode);
  }

  remove(path: string): void {
    rmSync(this.machine.pathOf(path), { recursive: true });
  }

  addBus(bus: number, name: string): void {
    this.write(`/sys/class/i2c-dev/i2c-${bus}/name`, `${name}\n`);
    this.write(`/dev/i2c-${bus}`, '', 0o660);
  }

  addPort(path: string, device: string): void {
    this.write(join('/dev', device), '', 0o660);
    this.link(path, join('/dev', device));
  }

  /** A site whose one room is `b12`. */
  configure(room: object = {}, site: object = {}): void {
    const b12 = { sensors: { wall: { driver: 'simulated' } }, ...room };
    this.write(SITE, JSON.stringify({ ...site, rooms: { b12 } }), 0o640);
  }

  context(changes: Partial<DoctorContext> = {}): DoctorContext {
    const open = () => {
      throw new Error('A line was opened.');
    };
    return {
      machine: this.machine,
      configPath: SITE,
      dataFolder: DATA,
      isForUnit: true,
      caller: ROOT_USER,
      environment: {},
      service: { is: 'stopped' },
      clock: this.clock,
      systemZone: 'Europe/Paris',
      ports: this.ports,
      gpioBackends: { sysfs: () => [{ label: 'pinctrl-bcm2711', open }], chardev: () => [] },
      loadPackage() {},
      isClockSynchronised: async () => true,
      describeSample,
      ...changes,
    };
  }

  examine(changes: Partial<DoctorContext> = {}) {
    return this.finish(examine(this.context(changes)));
  }

  /** The findings whose subject starts so, each as "level: message fix". */
  async on(subject: string, changes: Partial<DoctorContext> = {}): Promise<string> {
    const { findings } = await this.examine(changes);
    return findings
      .filter((finding) => finding.subject.startsWith(subject))
      .map(({ level, message, fix }) => `${level}: ${message} ${fix ?? ''}`.trim())
      .join('\n');
  }

  private makeFolder(folder: string): void {
    if (this.machine.stat(folder)) return;
    this.makeFolder(dirname(folder));
    mkdirSync(this.machine.pathOf(folder));
    this.chmod(folder, 0o755);
  }
}

export function running(status: object = {}): Partial<DoctorContext> {
  const usual = { isBrokerConnected: true, storageFault: null, rooms: {}, sensors: {} };
  return { service: { is: 'running', status: { ...usual, ...status } } };
}
