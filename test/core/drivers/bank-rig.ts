import * as v from 'valibot';
import { emulatedPorts } from '../../../src/drivers/emulated-ports.ts';
import type { I2cChip } from '../../../src/drivers/emulation.ts';
import { kindOf, type SensorOptions, sensorOptions } from '../../../src/drivers/options.ts';
import type { Ports } from '../../../src/drivers/ports.ts';
import { type BankSite, SensorBank } from '../../../src/drivers/sensor-bank.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { bytesOf, hexOf, type Watched, watch } from './harness.ts';

export type Opened = Watched & { options: SensorOptions };

/** A bank of real drivers on a virtual clock, with chips that all breathe `air`. */
export class BankRig {
  readonly clock = new VirtualClock();
  readonly air = { co2Ppm: 800, temperatureC: 21, humidityPercent: 45, pressureHpa: 950 };
  /** Every I2C write, in hex. */
  readonly written: string[] = [];
  readonly chips: Parameters<typeof emulatedPorts> = [];
  readonly ports: Ports = {
    i2c: (number) => ({
      read: (address, length) =>
        emulatedPorts(...this.chips)
          .i2c(number)
          .read(address, length),
      write: (address, bytes) => {
        this.written.push(hexOf(bytes));
        return emulatedPorts(...this.chips)
          .i2c(number)
          .write(address, bytes);
      },
    }),
    serial: (path, baudRate) => emulatedPorts(...this.chips).serial(path, baudRate),
    oneWire: {
      list: () => emulatedPorts(...this.chips).oneWire.list(),
      read: (id) => emulatedPorts(...this.chips).oneWire.read(id),
    },
  };
  readonly bank: SensorBank;

  constructor(site: Partial<BankSite> = {}) {
    this.bank = new SensorBank({ clock: this.clock, ports: this.ports, broker: undefined, ...site });
  }

  plug<Chip>(Emulator: new (...parts: never[]) => Chip, ...rest: unknown[]): Chip {
    const chip = new Emulator(() => this.air, this.clock, ...rest);
    this.chips.push(chip);
    return chip;
  }

  /** Resolves with the driver loaded, which takes real time, and about to start. */
  async open(entry: object): Promise<Opened> {
    const options = v.parse(sensorOptions, entry);
    const kind = kindOf(options);
    const driver = await kind.load?.();
    kind.load = async () => driver;
    return { options, ...watch(this.clock, this.ports, ({ onFault }) => this.bank.open(options, onFault)) };
  }

  /** Lets virtual time run until `work` has ended. */
  async finish<Result>(work: Promise<Result>): Promise<Result> {
    let hasEnded = false;
    void Promise.allSettled([work]).then(() => {
      hasEnded = true;
    });
    while (!hasEnded) {
      await this.clock.advance(100);
      await new Promise(setImmediate);
    }
    return work;
  }
}

/** A chip that shares no code with any driver, and refuses whatever is not in its script. */
export function scriptedChip(address: number, replies: Record<string, string>): I2cChip {
  let reply: string | undefined;
  return {
    address,
    read: async () => bytesOf(reply ?? ''),
    async write(bytes) {
      reply = replies[hexOf(bytes)];
      if (reply === undefined) throw new Error('Not acknowledged.');
    },
  };
}
