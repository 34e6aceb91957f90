import { EventEmitter, once } from 'node:events';
import { closeSync, type FSWatcher, mkdirSync, openSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const HEADER_BASE = 512;
const WAIT_TIMEOUT_MS = 30_000;

/** A Pi 4's /sys/class/gpio as plain files, with the tests' stand-in for the kernel's part. */
export class Pins {
  /** Runs the command after it with these pins in place of the machine's. */
  readonly wrapper: string[];
  private readonly writes = new EventEmitter();
  private readonly log: number;
  private readonly watcher: FSWatcher;

  constructor(folder: string) {
    const chip = join(folder, 'gpio', `gpiochip${HEADER_BASE}`);
    mkdirSync(chip, { recursive: true });
    for (const [name, value] of Object.entries({ label: 'pinctrl-bcm2711', base: HEADER_BASE, ngpio: 58 }))
      writeFileSync(join(chip, name), `${value}\n`);
    const logPath = join(folder, 'levels.log');
    this.log = openSync(logPath, 'w+');
    this.writes.setMaxListeners(0);
    this.watcher = watch(logPath, () => {
      for (const write of readFileSync(this.log, 'utf8').split('\n')) this.writes.emit(write);
    });
    const kernel = `NODE_OPTIONS=--require ${JSON.stringify(resolve('test/support/gpio-kernel.cjs'))}`;
    const mount = ['unshare', '-rm', 'sh', '-c', 'mount --bind "$0" /sys/class && exec "$@"', folder];
    this.wrapper = [...mount, 'env', `GPIO_RIG_LOG=${logPath}`, kernel];
  }

  /** Resolves when the pin is next driven to that level. */
  async driven(pin: number, level: 0 | 1): Promise<void> {
    await once(this.writes, `${HEADER_BASE + pin} ${level}`, {
      signal: AbortSignal.timeout(WAIT_TIMEOUT_MS),
    });
  }

  /** Resolves when the pin has next gone high and low again. */
  async pulsed(pin: number): Promise<void> {
    await this.driven(pin, 1);
    await this.driven(pin, 0);
  }

  close(): void {
    this.watcher.close();
    closeSync(this.log);
  }
}
