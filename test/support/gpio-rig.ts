import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Installation } from './installation.ts';
import { temporaryFolder } from './processes.ts';

const HEADER_BASE = 512;
/** The decoy is listed first, and its lines are those that a bare BCM number would reach. */
const CHIPS = [
  { label: 'raspberrypi-exp-gpio', base: 0 },
  { label: 'pinctrl-bcm2711', base: HEADER_BASE },
];

export const PINS = { open: 17, close: 27, heat: 22 };

export function gpioOutputs(travelSeconds: number): { window: object; heating: object } {
  const { open, close, heat } = PINS;
  return {
    window: { driver: 'gpio', open, close, travelSeconds, reversePauseSeconds: 0.5, activeLow: true },
    heating: { driver: 'gpio', pin: heat, activeLow: true, minOnSeconds: 0, minOffSeconds: 0 },
  };
}

/** A Pi 4's /sys/class/gpio with an active-low relay board, whose pins keep their levels between processes. */
export class GpioRig {
  private readonly folder = temporaryFolder();
  private readonly log = join(this.folder, 'levels.log');

  /** From now on, the installation's commands see this rig and no real GPIO. */
  constructor(installation: Installation) {
    for (const { label, base } of CHIPS) {
      const chip = join(this.folder, 'gpio', `gpiochip${base}`);
      mkdirSync(chip, { recursive: true });
      writeFileSync(join(chip, 'label'), `${label}\n`);
      writeFileSync(join(chip, 'base'), `${base}\n`);
      writeFileSync(join(chip, 'ngpio'), '58\n');
    }
    writeFileSync(this.log, '');
    installation.wrapper = [
      'unshare',
      '-rm',
      'sh',
      '-c',
      'mount --bind "$0" /sys/class && exec "$@"',
      this.folder,
    ];
    installation.env.GPIO_RIG_LOG = this.log;
    installation.env.NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, 'gpio-kernel.cjs'))}`;
  }

  /** Every level ever driven, in order. */
  writes(): { pin: number; isOn: boolean }[] {
    return [...readFileSync(this.log, 'utf8').matchAll(/(\d+) (\d)\n/g)].map(([, line, level]) => {
      return { pin: Number(line) - HEADER_BASE, isOn: level === '0' };
    });
  }

  /** The pins whose relays were on after each write. */
  timeline(): number[][] {
    const on = new Set<number>();
    return this.writes().map(({ pin, isOn }) => {
      if (isOn) on.add(pin);
      else on.delete(pin);
      return [...on].sort((a, b) => a - b);
    });
  }

  pinsOn(): number[] {
    return this.timeline().at(-1) ?? [];
  }

  /** The pins in the order that their relays came on. */
  switchedOn(): number[] {
    return this.timeline().flatMap((pins, index, all) =>
      pins.filter((pin) => !all[index - 1]?.includes(pin)),
    );
  }

  /** As another program might. */
  unexport(pin: number): void {
    rmSync(join(this.folder, 'gpio', `gpio${HEADER_BASE + pin}`), { recursive: true });
  }
}
