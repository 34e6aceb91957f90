import { type I2cChip, notAcknowledged, type OneWireChip, type SerialChip } from './emulation.ts';
import type { I2cBus, Ports, SerialLink } from './ports.ts';

/** Ports on which every bus number leads to the given I2C chips, and every path to the given serial chip. */
export function emulatedPorts(...chips: (I2cChip | SerialChip | OneWireChip)[]): Ports {
  const i2cChips = new Map(chips.filter((chip) => 'address' in chip).map((chip) => [chip.address, chip]));
  const serialChip = chips.find((chip) => 'open' in chip);
  const probes = new Map(chips.filter((chip) => 'readFile' in chip).map((chip) => [chip.id, chip]));
  const bus: I2cBus = {
    write: (address, bytes) => i2cChips.get(address)?.write(bytes) ?? notAcknowledged(address),
    read: (address, length) => i2cChips.get(address)?.read(length) ?? notAcknowledged(address),
  };
  return {
    i2c: () => bus,
    async serial(path): Promise<SerialLink> {
      if (!serialChip) throw new Error(`There is no serial port ${path}.`);
      return serialChip.open();
    },
    oneWire: {
      list: async () => [...probes.keys()],
      read: (id) =>
        probes.get(id)?.readFile() ?? Promise.reject(new Error(`There is no 1-Wire device ${id}.`)),
    },
  };
}
