import type { GpioOutput } from '../actuators/gpio/driver.ts';
import { hasFeedback } from '../actuators/gpio/options.ts';
import { messageOf } from '../common/errors.ts';
import { outputsOf, sensorsOf } from '../config/site.ts';
import type { Chip, GpioBackend, GpioLine } from '../drivers/gpio/line.ts';
import { Lines } from '../drivers/gpio/lines.ts';
import { pinMapOf } from '../safe-state/site-pins.ts';
import { checkDevice, checkPackage } from './check-access.ts';
import type { SiteExamination } from './examination.ts';
import { asSentence, type Finding, failure, warning } from './finding.ts';
import type { Machine } from './machine.ts';

const PACKAGES: Record<GpioBackend, string> = { sysfs: 'onoff', chardev: 'koffi' };
const BOOT_CONFIGS = ['/boot/firmware/config.txt', '/boot/config.txt'] as const;
/** At power-on a Pi pulls the pins up to this one high, and the rest low. */
const LAST_PULLED_UP_PIN = 8;
/** It goes high during boot. */
const SERIAL_TRANSMIT_PIN = 14;
const UNOPENED_LINE: GpioLine = { read: () => 0, write() {}, close() {} };

export function checkGpio(examination: SiteExamination): Finding[] {
  const { machine, site } = examination;
  const { outputs } = pinMapOf(site);
  return [...checkChip(examination, outputs), ...(site.gpioChip ? [] : checkPowerOn(machine, outputs))];
}

function checkChip(examination: SiteExamination, outputs: GpioOutput[]): Finding[] {
  let backends: GpioBackend[];
  try {
    backends = backendsUsed(examination, outputs);
  } catch (error) {
    const fix = '"sudo gpiodetect" lists the chips. On a board that is not a Pi, name one with "gpioChip".';
    return [failure('GPIO', asSentence(messageOf(error)), fix)];
  }
  // To find a label, every character device is opened.
  const chipFiles = examination.machine.list('/dev').filter((name) => /^gpiochip\d+$/.test(name));
  const files = { sysfs: ['/sys/class/gpio/export'], chardev: chipFiles.map((name) => `/dev/${name}`) };
  return backends.flatMap((backend) => [
    checkPackage(examination, PACKAGES[backend]),
    ...files[backend].map((path) => checkDevice(examination, 'GPIO', path)),
  ]);
}

/** Lets the service's own code choose a chip for each pin, from stand-ins that open no line. */
function backendsUsed(examination: SiteExamination, outputs: GpioOutput[]): GpioBackend[] {
  const { site, gpioBackends } = examination;
  const used = new Set<GpioBackend>();
  const standIns = (backend: GpioBackend) => (): Chip[] =>
    gpioBackends[backend]().map(({ label }) => ({
      label,
      open(): GpioLine {
        used.add(backend);
        return UNOPENED_LINE;
      },
    }));
  const hasOnoff = (): boolean => checkPackage(examination, PACKAGES.sysfs).level === 'ok';
  const lines = new Lines({ sysfs: standIns('sysfs'), chardev: standIns('chardev') }, hasOnoff);
  for (const output of outputs) lines.output(output, 0).read();
  const inputs = [
    ...sensorsOf(site).filter((sensor) => sensor.driver === 'gpio'),
    ...outputsOf(site).flatMap((output) =>
      hasFeedback(output) ? [output.shutSwitch ?? [], output.openSwitch ?? []].flat() : [],
    ),
  ];
  for (const { pin, pull } of inputs) {
    const address = { pin, chip: site.gpioChip, backend: site.gpioBackend };
    lines.input(address, { direction: 'in', pull, onEdge() {} });
  }
  return [...used];
}

function checkPowerOn(machine: Machine, outputs: GpioOutput[]): Finding[] {
  const file = BOOT_CONFIGS.find((path) => machine.stat(path)) ?? BOOT_CONFIGS[0];
  const config = machine.read(file) ?? '';
  return outputs.flatMap(({ pin, activeLow }) => {
    const [offLevel, onLevel] = activeLow ? ['dh', 'dl'] : ['dl', 'dh'];
    const settings = bootSettings(config, pin);
    const level = settings.includes('op') ? settings.findLast((word) => /^d[hl]$/.test(word)) : undefined;
    const line = `"gpio=${pin}=op,${offLevel}"`;
    if (level === onLevel)
      return failure(`GPIO ${pin}`, `${file} energises this relay at each boot.`, `Set it with ${line}.`);
    const isPulledOn = activeLow ? pin > LAST_PULLED_UP_PIN : pin <= LAST_PULLED_UP_PIN;
    if (level === offLevel || !(isPulledOn || pin === SERIAL_TRANSMIT_PIN)) return [];
    return warning(
      `GPIO ${pin}`,
      `It is ${activeLow ? 'low' : 'high'} during boot, which may energise its relay until Casement starts.`,
      `Add ${line} under [all] in ${file}. That takes some seconds to act, so also fit 10 kΩ from the pin to ${activeLow ? '3.3 V' : 'ground'}.`,
    );
  });
}

/** The words of every `gpio=17,22-27=op,dh` line that covers the pin, whatever the model of Pi. */
function bootSettings(config: string, pin: number): string[] {
  const covers = (range: string): boolean => {
    const [first = Number.NaN, last = first] = range.split('-').map(Number);
    return pin >= first && pin <= last;
  };
  return `[all]\n${config}`
    .split(/^(?=\[)/m)
    .filter((section) => section.startsWith('[all]'))
    .flatMap((section) => [...section.matchAll(/^gpio=([\d,-]+)=([\w,]+)/gm)])
    .flatMap(([, pins = '', words = '']) => (pins.split(',').some(covers) ? words.split(',') : []));
}
