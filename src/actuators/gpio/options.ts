import * as v from 'valibot';
import { described, flag, numberIn, optional, section, text } from '../../common/options.ts';
import { textOf } from '../../common/text-of.ts';
import { pinClaim, type ResourceClaim } from '../../drivers/claims.ts';
import { pin, pull } from '../../drivers/gpio/options.ts';
import { topic } from '../../mqtt/options.ts';
import { actuatorKind } from '../actuator-kind.ts';
import {
  motorEntries,
  relayRoles,
  shadeMotorEntries,
  shadeSeconds,
  singleRelayEntries,
  travelSeconds,
} from '../role-entries.ts';

const PIN_KEYS = ['open', 'close', 'up', 'down', 'pin', 'red', 'amber', 'green', 'blue'];

const activeLow = described(
  'True if a low level energises the relay, as on most boards. It has no default: a wrong guess would energise it.',
  flag,
);

const driver = v.literal('gpio');

const endSwitch = section({
  pin,
  activeLow: described('True if a low level means that the window is at this end.', flag),
  pull,
});

const sensorValue = numberIn(-1_000_000, 1_000_000);

const feedbackEntries = {
  shutSwitch: optional('A switch on a GPIO pin that says when the window is shut.', endSwitch),
  openSwitch: optional('A switch on a GPIO pin that says when the window is fully open.', endSwitch),
  positionSensor: optional(
    'A sensor on MQTT that says how far the window is open.',
    v.pipe(
      section({
        topic: described('The topic on which it publishes.', topic),
        field: optional('The path to the number, if the message is JSON.', text),
        shutValue: optional('Its number for shut.', sensorValue, 0),
        openValue: optional('Its number for fully open.', sensorValue, 100),
      }),
      v.check(
        ({ shutValue, openValue }) => shutValue !== openValue,
        'needs a shutValue that differs from its openValue',
      ),
    ),
  ),
};

export type FeedbackOptions = v.InferOutput<v.ObjectSchema<typeof feedbackEntries, undefined>>;

export function hasFeedback<Options extends object>(options: Options): options is Options & FeedbackOptions {
  return Object.keys(feedbackEntries).some((key) => key in options);
}

/** An output's pins, each with the key that gives it. */
function pinsOf(options: object): [key: string, pin: number][] {
  return Object.entries(options).filter(([key, pin]) => PIN_KEYS.includes(key) && typeof pin === 'number');
}

function claims(options: object): ResourceClaim[] {
  return pinsOf(options).map(([key, pin]) => pinClaim(pin, key));
}

const onPins = {
  claims,
  safeState: {
    via: 'pins',
    pins: (options: { activeLow: boolean }) =>
      pinsOf(options).map(([, pin]) => ({ pin, activeLow: options.activeLow })),
  },
  load: () => import('./driver.ts'),
} as const;

const { window: _, ...loads } = relayRoles({ driver, pin, activeLow });

export const kinds = {
  gpio: actuatorKind({
    ...onPins,
    options: {
      ...loads,
      window: section({
        driver,
        open: pin,
        close: pin,
        activeLow,
        travelSeconds,
        ...motorEntries,
        ...feedbackEntries,
      }),
      shade: section({
        driver,
        up: pin,
        down: pin,
        activeLow,
        travelSeconds: shadeSeconds,
        ...shadeMotorEntries,
      }),
      indicator: section({
        driver,
        red: pin,
        green: pin,
        amber: optional('The pin of the middle one of three lamps.', pin),
        blue: optional('The third pin of an RGB lamp.', pin),
        activeLow,
      }),
    },
    capability: 'multi-switch',
    inputClaims: (options) =>
      (['shutSwitch', 'openSwitch'] as const).flatMap((key) => {
        const wiring = hasFeedback(options) ? options[key] : undefined;
        return wiring ? pinClaim(wiring.pin, key) : [];
      }),
    positionKey: (motor) => {
      const pins = 'open' in motor ? `${motor.open}-${motor.close}` : `shade-${motor.down}-${motor.up}`;
      return motor.activeLow ? pins : `${pins}-high`;
    },
    draftClaims: (json) => (/^gpio\b/.test(textOf(json.driver)) ? claims(json) : []),
    draftProblem: (json, role) =>
      role === 'indicator' && json.driver === 'gpio' && 'amber' in json === 'blue' in json
        ? 'needs either "amber", for three lamps, or "blue", for an RGB lamp'
        : undefined,
    listOrder: 1,
  }),
  'gpio-single': actuatorKind({
    ...onPins,
    options: {
      window: section({
        driver: described('One relay: open while it is on, and shut otherwise.', v.literal('gpio-single')),
        pin,
        activeLow,
        ...singleRelayEntries,
      }),
    },
    capability: 'switch',
    listOrder: 2,
  }),
};
