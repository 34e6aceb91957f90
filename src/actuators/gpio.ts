import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Gpio } from 'onoff';
import { codeOf, messageOf } from '../common/errors.ts';
import { missingPackage } from '../common/optional-package.ts';
import type { Relay } from './relay.ts';

const GPIO_FOLDER = '/sys/class/gpio';

/** The chip behind the header on a Pi 5, a Pi 4, and the earlier ones. */
const HEADER_LABELS = ['pinctrl-rp1', 'pinctrl-bcm2711', 'pinctrl-bcm2835'];

export interface GpioOutput {
  pin: number;
  activeLow: boolean;
  /** The chip's label, on a board that is not a Pi. */
  chip?: string | undefined;
}

/** Opens the line at first use, and again at the next use after any failure. */
export function gpioRelay(output: GpioOutput): Relay {
  let line: Gpio | undefined;
  const onLevel = output.activeLow ? 0 : 1;
  const offLevel = output.activeLow ? 1 : 0;
  const withLine = <Result>(use: (opened: Gpio) => Result): Result => {
    try {
      line ??= openLine(output);
      return use(line);
    } catch (error) {
      // A line that was unexported or made an input stays dead until it is opened afresh.
      line?.unexport();
      line = undefined;
      const hint = codeOf(error) === 'EACCES' ? '; add this user to the gpio group' : '';
      throw new Error(`GPIO ${output.pin}: ${messageOf(error)}${hint}`, { cause: error });
    }
  };
  return {
    set: (on) => withLine((opened) => opened.writeSync(on ? onLevel : offLevel)),
    isOn: () => withLine((opened) => opened.readSync() === onLevel),
  };
}

function openLine({ pin, activeLow, chip }: GpioOutput): Gpio {
  const number = findChipBase(chip === undefined ? HEADER_LABELS : [chip]) + pin;
  // Direction "out" would drive the pin low, and so energise an active-low relay. "high" and "low" set
  // direction and level in one step. Levels stay physical here, so the kernel must invert nothing.
  return new (loadOnoff().Gpio)(number, activeLow ? 'high' : 'low', 'none', { activeLow: false });
}

/** The kernel numbers lines from a base that differs by board and by release. */
function findChipBase(labels: readonly string[]): number {
  const read = (chip: string, file: string): string =>
    readFileSync(join(GPIO_FOLDER, chip, file), 'utf8').trim();
  const chips = (existsSync(GPIO_FOLDER) ? readdirSync(GPIO_FOLDER) : [])
    .filter((name) => name.startsWith('gpiochip'))
    .map((name) => ({ name, label: read(name, 'label') }));
  const header = chips.find(({ label }) => labels.includes(label));
  if (header) return Number(read(header.name, 'base'));
  if (chips.length === 0) throw new Error(`this machine has no GPIO chip under ${GPIO_FOLDER}`);
  const found = chips.map(({ label }) => label).join(', ');
  throw new Error(`no chip is labelled ${labels.join(' or ')}; set "gpioChip" to the right one of ${found}`);
}

function loadOnoff(): typeof import('onoff') {
  try {
    return createRequire(import.meta.url)('onoff');
  } catch (error) {
    throw missingPackage('onoff', error);
  }
}
