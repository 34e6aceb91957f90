import * as v from 'valibot';
import { integerIn, optional, section, text } from '../common/options.ts';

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

/** Says how to log in to a broker or a database. */
export const loginEntries = {
  username: v.optional(text),
  password: v.optional(text),
  passwordFile: optional('A file that holds the password.', text),
  caFile: optional("The certificate authority to trust, in place of the system's.", text),
  certFile: optional('A client certificate.', text),
  keyFile: optional("The client certificate's key.", text),
};

export const mqttOptions = section({
  url: optional(
    'The broker. Absent: an embedded one on loopback.',
    v.pipe(text, v.check(isBrokerUrl, 'must look like mqtt://host:1883, or mqtts://host:8883 for TLS')),
  ),
  embeddedPort: optional("The embedded broker's port; 0 takes any free one.", integerIn(0, 65_535)),
  ...loginEntries,
});

export type MqttOptions = v.InferOutput<typeof mqttOptions>;
