import { HEADER_PORT, PI_5_HEADER_PORT } from './header-port.ts';

const I2C_BUS_1_PINS = [2, 3];
const FIRST_SERIAL_PINS = [14, 15];

/** Describes something that a device needs, so that a site file which gives it out twice can be refused. */
export interface ResourceClaim {
  /** Names the resource for an installer, such as "GPIO pin 17". */
  resource: string;
  /** Devices that give the same text here may share it, as the chips on a bus share its pins. */
  sharedAs?: string;
  /** Says how to share the resource, if two devices both give this advice. */
  advice?: string;
  pin?: number;
  /** `doctor` checks the bus or port that a claim names. */
  i2cBus?: number;
  serialPath?: string;
  /** Names the option that asks for the resource. */
  key?: string;
}

export function pinClaim(pin: number, key: string): ResourceClaim {
  return { resource: `GPIO pin ${pin}`, pin, key };
}

export function i2cClaims(bus: number, address: number, sharedAs?: string): ResourceClaim[] {
  return [
    { resource: `address 0x${address.toString(16)} on I2C bus ${bus}`, sharedAs, i2cBus: bus },
    ...busPinClaims(bus === 1 ? I2C_BUS_1_PINS : [], 'I2C'),
  ];
}

export function serialClaims(path: string, sharedAs?: string, advice?: string): ResourceClaim[] {
  return [
    { resource: `serial port ${path}`, sharedAs, advice, serialPath: path },
    ...busPinClaims([HEADER_PORT, PI_5_HEADER_PORT].includes(path) ? FIRST_SERIAL_PINS : [], 'serial'),
  ];
}

function busPinClaims(pins: number[], sharedAs: string): ResourceClaim[] {
  return pins.map((pin) => ({ resource: `GPIO pin ${pin}`, sharedAs }));
}
