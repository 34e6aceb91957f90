// The options that remote devices of one sort share, whatever the transport.
import * as v from 'valibot';
import { described, flag, integerIn, numberIn, optional } from '../../common/options.ts';
import { choice, temperatureUnit } from '../../drivers/units.ts';
import { heatingEntries, limitEntries, shadeEntries, shadeSeconds } from '../role-entries.ts';

export type OptionsOf<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

const RESEND_DESCRIPTION = 'Time between repeats of an unchanged command.';

export const word = integerIn(0, 65_535);
const setpointC = numberIn(4, 35);

// A Zigbee off timer holds 6553 seconds at most, and ours spans three resends.
export const relayEntries = { resendSeconds: optional(RESEND_DESCRIPTION, integerIn(10, 1800), 120) };

export const offTimer = optional(
  "Use the device's off timer. False says that the relay may do without, which ends the alarm for a heater.",
  flag,
  true,
);

const positionEntries = {
  shutValue: optional("The device's number for shut.", word, 0),
  openValue: optional("The device's number for fully open.", word, 100),
};

export const coverEntries = {
  ...positionEntries,
  travelSeconds: optional('Seconds from shut to fully open.', numberIn(0.1, 600), 60),
  resendSeconds: optional(RESEND_DESCRIPTION, integerIn(10, 86_400), 3600),
  ...limitEntries,
};

// A cover counts 100 as open, which for a shade is up.
export const shadeCoverEntries = {
  upValue: optional("The device's number for fully up.", word, 100),
  downValue: optional("The device's number for fully down.", word, 0),
  travelSeconds: v.optional(shadeSeconds, 60),
  resendSeconds: coverEntries.resendSeconds,
  ...shadeEntries,
};

export const speedEntries = {
  offValue: optional("The device's number for off.", word, 0),
  fullValue: optional("The device's number for full speed, such as 3 for one with three steps.", word, 100),
  ...relayEntries,
};

export const valveEntries = {
  control: described(
    '"setpoint" for a thermostat head, or "position" for a valve that is told how far to open.',
    choice(['setpoint', 'position']),
  ),
  ...positionEntries,
  onC: optional(
    'The set-point that asks for heat, and so the warmest that a crash can leave the room.',
    setpointC,
    26,
  ),
  offC: optional('The set-point that shuts the valve.', setpointC, 7),
  restC: optional('The set-point that the head is left with when the gateway stops.', setpointC, 18),
  temperatureUnit,
  // Some heads forget what they were told after two hours. Each message costs battery.
  resendSeconds: optional(RESEND_DESCRIPTION, integerIn(10, 86_400), 1800),
  ...heatingEntries,
};
