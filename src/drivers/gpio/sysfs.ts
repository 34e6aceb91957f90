import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Gpio } from 'onoff';
import { missingPackage } from '../../common/optional-package.ts';
import type { Chip, GpioLine, InputSetup, LineSetup } from './line.ts';

const GPIO_FOLDER = '/sys/class/gpio';

export function sysfsChips(): Chip[] {
  return chipFolders().map(({ label, base, lineCount }) => ({
    label,
    open(pin, setup): GpioLine {
      // The numbers run on into the next chip.
      if (pin >= lineCount) throw new Error(`${label} has only ${lineCount} lines`);
      return openLine(base + pin, setup);
    },
  }));
}

/** An exported line stays so when its process ends, and the character device cannot have it meanwhile. */
export function unexport(label: string, pin: number): boolean {
  const chip = chipFolders().find((folder) => folder.label === label);
  if (!chip || !existsSync(join(GPIO_FOLDER, `gpio${chip.base + pin}`))) return false;
  writeFileSync(join(GPIO_FOLDER, 'unexport'), String(chip.base + pin));
  return true;
}

/** The kernel numbers lines from a base that differs by board and by release. */
function chipFolders(): { label: string; base: number; lineCount: number }[] {
  const read = (chip: string, file: string): string =>
    readFileSync(join(GPIO_FOLDER, chip, file), 'utf8').trim();
  return (existsSync(GPIO_FOLDER) ? readdirSync(GPIO_FOLDER) : [])
    .filter((name) => name.startsWith('gpiochip'))
    .map((name) => ({
      label: read(name, 'label'),
      base: Number(read(name, 'base')),
      lineCount: Number(read(name, 'ngpio')),
    }));
}

function openLine(number: number, setup: LineSetup): GpioLine {
  if (setup.direction === 'in') return openInput(number, setup);
  // Direction "out" would drive the pin low, and so energise an active-low relay. "high" and "low" set
  // direction and level in one step.
  const direction = setup.offLevel === 1 ? 'high' : 'low';
  return asLine(new (loadOnoff().Gpio)(number, direction, 'none', { activeLow: false }));
}

function openInput(number: number, { pull, onEdge }: InputSetup): GpioLine {
  if (pull !== 'none') {
    throw new Error(
      `sysfs cannot pull a line ${pull}; leave out "gpioBackend", or fit a resistor and set "pull" to "none"`,
    );
  }
  const gpio = new (loadOnoff().Gpio)(number, 'in', 'both', { activeLow: false });
  const read = gpio.readSync.bind(gpio);
  // onoff reads the level in its interrupt handler, where the error of a lost line would end the process.
  gpio.readSync = () => {
    try {
      return read();
    } catch {
      gpio.unwatchAll();
      return 0;
    }
  };
  gpio.watch((_error, level) => onEdge(level));
  return { ...asLine(gpio), read };
}

function asLine(gpio: Gpio): GpioLine {
  return {
    read: () => gpio.readSync(),
    write: (level) => gpio.writeSync(level),
    close: () => gpio.unexport(),
  };
}

export function canLoadOnoff(): boolean {
  try {
    loadOnoff();
    return true;
  } catch {
    return false;
  }
}

function loadOnoff(): typeof import('onoff') {
  try {
    return createRequire(import.meta.url)('onoff');
  } catch (error) {
    throw missingPackage('onoff', error);
  }
}
