// The options that remote devices of one sort share, whatever the transport.
import * as v from 'valibot';
import { described, integerIn, numberIn } from '../../common/options.ts';
import { choice, temperatureUnit } from '../../drivers/units.ts';

export interface OptionConflict {
  key: string;
  message: string;
}

export type OptionsOf<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

const resendSeconds = (
  defaultValue: number,
  maxSeconds: number,
): v.OptionalSchema<v.GenericSchema<number>, number> =>
  v.optional(
    described('Time between repeats of an unchanged command.', integerIn(10, maxSeconds)),
    defaultValue,
  );

export const word = integerIn(0, 65_535);

// A Zigbee off timer holds 6553 seconds at most, and ours spans three resends.
export const relayEntries = { resendSeconds: resendSeconds(120, 1800) };

const positionEntries = {
  shutValue: v.optional(described("The device's number for shut.", word), 0),
  openValue: v.optional(described("The device's number for fully open.", word), 100),
};

export const coverEntries = {
  ...positionEntries,
  travelSeconds: v.optional(described('Seconds from shut to fully open.', numberIn(0.1, 600)), 60),
  resendSeconds: resendSeconds(3600, 86_400),
};

const setpointC = (
  description: string,
  defaultValue: number,
): v.OptionalSchema<v.GenericSchema<number>, number> =>
  v.optional(described(description, numberIn(4, 35)), defaultValue);

export const valveEntries = {
  control: described(
    '"setpoint" for a thermostat head, or "position" for a valve that is told how far to open.',
    choice(['setpoint', 'position']),
  ),
  ...positionEntries,
  onC: setpointC('The set-point that asks for heat, and so the warmest that a crash can leave the room.', 26),
  offC: setpointC('The set-point that shuts the valve.', 7),
  restC: setpointC('The set-point that the head is left with when the gateway stops.', 18),
  temperatureUnit,
  // Some heads forget what they were told after two hours. Each message costs battery.
  resendSeconds: resendSeconds(1800, 86_400),
};

export function coverConflict({
  shutValue,
  openValue,
}: OptionsOf<typeof positionEntries>): OptionConflict | undefined {
  if (shutValue !== openValue) return undefined;
  return { key: 'shutValue', message: `must differ from openValue, which is ${openValue}` };
}

export function valveConflict(options: OptionsOf<typeof valveEntries>): OptionConflict | undefined {
  const { onC, offC } = options;
  return (
    coverConflict(options) ??
    (onC > offC ? undefined : { key: 'onC', message: `must be above offC, which is ${offC}` })
  );
}

export function valveType({ control }: OptionsOf<typeof valveEntries>): 'thermostat' | 'motor' {
  return control === 'setpoint' ? 'thermostat' : 'motor';
}
