export const FULL_SCALE_VOLTS = 10;
export const FULL_SCALE_CODE = 4095;
export const RANGE_REGISTER = 0x01;
export const TEN_VOLT_RANGE = 0x11;
export const CHANNEL_REGISTERS = [0x02, 0x04] as const;

/** Level 0 is 0 V. Any other lies between the fan's lowest running voltage and 10 V. */
export function codeFor(level: number, minVolts: number): number {
  const minShare = minVolts / FULL_SCALE_VOLTS;
  return level === 0 ? 0 : Math.round((minShare + level * (1 - minShare)) * FULL_SCALE_CODE);
}
