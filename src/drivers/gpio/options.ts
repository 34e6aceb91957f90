import * as v from 'valibot';
import { described, flag, integerIn, numberIn, optional, section } from '../../common/options.ts';
import { pinClaim } from '../claims.ts';
import { sensorKind } from '../sensor-kind.ts';
import { sensorEntries } from '../sensor-options.ts';
import { choice } from '../units.ts';
import { GPIO_BACKENDS } from './line.ts';

const INPUTS = ['windowOpen', 'rain', 'windAlarm', 'wind', 'button', 'fire', 'armed'] as const;
const MAX_PULSE_DEBOUNCE_MS = 5;

export const pin = described('A BCM pin number, not the position on the header.', integerIn(0, 57));

export const pull = optional(
  'The built-in resistor: up for a contact to ground, down for one to 3.3 V, none if one is fitted.',
  v.picklist(['up', 'down', 'none'], 'must be up, down or none'),
  'up',
);

export const gpioBackendOption = described(
  "Use this one of the kernel's GPIO interfaces for every line. By default, whichever it offers.",
  v.picklist(GPIO_BACKENDS, 'must be sysfs or chardev'),
);

const gpioSensorOptions = v.pipe(
  section({
    driver: described('A contact, button or pulse anemometer on a GPIO pin.', v.literal('gpio')),
    pin,
    input: described(`What is wired to it: ${INPUTS.join(', ')}.`, choice(INPUTS)),
    activeLow: described(
      'True if a low level means open, rain, wind, fire, armed, pressed or a pulse. False for a contact to ground that opens to say so.',
      flag,
    ),
    pull,
    debounceMs: optional(
      'Anything shorter is contact bounce. By default 20, and 1 for wind.',
      numberIn(0, 5000),
    ),
    metresPerPulse: optional('For wind: the speed in m/s at one pulse a second.', numberIn(0.001, 10)),
    ...sensorEntries({ staleSeconds: 60, medianOf: 1 }),
  }),
  v.forward(
    v.check(
      ({ input, metresPerPulse }) => (input === 'wind') === (metresPerPulse !== undefined),
      'goes with "input": "wind", which needs it. It is the speed in m/s at one pulse a second',
    ),
    ['metresPerPulse'],
  ),
  v.forward(
    v.check(
      ({ input, debounceMs = 0 }) => input !== 'wind' || debounceMs <= MAX_PULSE_DEBOUNCE_MS,
      `must be ${MAX_PULSE_DEBOUNCE_MS} or less for wind, or a gale's pulses would be lost`,
    ),
    ['debounceMs'],
  ),
);

export type GpioSensorOptions = v.InferOutput<typeof gpioSensorOptions>;

export const kind = sensorKind({
  options: gpioSensorOptions,
  claims: ({ pin }) => [pinClaim(pin, 'pin')],
  load: () => import('./driver.ts'),
});
