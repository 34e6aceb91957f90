import * as v from 'valibot';
import { described, integerIn, section, text } from '../common/options.ts';

/** A wildcard in a published topic, or a control character, makes a broker drop the connection. */
const UNSAFE_IN_TOPIC = /[#+\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/u;

export const topic = v.pipe(
  text,
  v.maxLength(256, 'must be 256 characters or fewer'),
  v.check(
    (value) => !UNSAFE_IN_TOPIC.test(value),
    'must be one exact topic, without + or # or control characters',
  ),
);

/** Describes a name that becomes one level of a topic. */
export const topicLevel = v.pipe(
  text,
  v.maxLength(64, 'must be 64 characters or fewer'),
  v.check(
    (value) => !UNSAFE_IN_TOPIC.test(value) && !value.includes('/') && value === value.trim(),
    'is unsafe in an MQTT topic: leave out / + # and control characters, and spaces at either end',
  ),
);

function isBrokerUrl(value: string): boolean {
  const url = URL.parse(value);
  return url !== null && ['mqtt:', 'mqtts:'].includes(url.protocol) && url.hostname !== '';
}

const file = (description: string): v.OptionalSchema<v.GenericSchema<string>, undefined> =>
  v.optional(described(description, text));

export const mqttOptions = section({
  url: v.optional(
    described(
      'The broker. Absent: an embedded one on loopback.',
      v.pipe(text, v.check(isBrokerUrl, 'must look like mqtt://host:1883, or mqtts://host:8883 for TLS')),
    ),
  ),
  embeddedPort: v.optional(
    described("The embedded broker's port; 0 takes any free one.", integerIn(0, 65_535)),
  ),
  username: v.optional(text),
  password: v.optional(text),
  passwordFile: file('A file that holds the password.'),
  caFile: file("The certificate authority to trust, in place of the system's."),
  certFile: file('A client certificate.'),
  keyFile: file("The client certificate's key."),
});

export type MqttOptions = v.InferOutput<typeof mqttOptions>;
