import { hasOffTimer, offSecondsOf } from '../actuators/mqtt/dialect.ts';
import type { MqttOutputOptions } from '../actuators/mqtt/options.ts';
import { dialectOf } from '../actuators/mqtt/presets.ts';
import { can, isRemote, type NamedOutput, type OutputOptions } from '../actuators/options.ts';
import { namedOutputsOf, type Site } from '../config/site.ts';
import type { MqttSensorOptions } from '../drivers/mqtt/options.ts';
import { withoutNegation } from '../drivers/mqtt/payload.ts';
import type { Quantity } from '../drivers/sample.ts';
import { zigbee2mqttBases } from '../mqtt/availability.ts';
import type { ZigbeeDevice } from '../mqtt/zigbee-devices.ts';
import { readZigbeeDevices } from './broker/survey-broker.ts';
import { zigbeeSensorKeys } from './broker/zigbee-entries.ts';
import { endpointOf } from './check-broker.ts';
import type { SiteExamination } from './examination.ts';
import { asSentence, type Finding, failure, ok, warning } from './finding.ts';

const STAYS_ON = 'It has no off timer that Casement can set, so it stays on if the gateway dies.';

/** Checks Zigbee entries against what their devices expose, and says which outputs have no off timer. */
export async function checkDevices(examination: SiteExamination): Promise<Finding[]> {
  const { site } = examination;
  const outputs = namedOutputsOf(site)
    .filter(({ options }) => isRemote(options))
    .map((output) => ({ subject: subjectOf(output), options: output.options }));
  const sensors = mqttSensorsOf(site);
  const onZigbee = [...sensors, ...outputs].flatMap(({ subject, options }) =>
    'preset' in options && options.preset === 'zigbee2mqtt' ? { subject, topic: options.topic } : [],
  );
  const topics = onZigbee.map(({ topic }) => topic);
  const listed = topics.length > 0 ? await listZigbee(examination, topics) : [];
  const devices = new Map(listed.map((device) => [device.topic, device]));
  const deviceOf = (options: object): ZigbeeDevice | undefined =>
    'topic' in options ? devices.get(String(options.topic)) : undefined;
  return [
    ...checkListing(onZigbee, devices),
    ...sensors.flatMap(({ subject, options }) => checkSensorKeys(subject, options, deviceOf(options))),
    ...outputs.flatMap(({ subject, options }) => checkOutput(subject, options, deviceOf(options))),
  ];
}

function subjectOf({ room, role, options }: NamedOutput): string {
  return [role, [room, options.name].filter(Boolean).join('/')].join(' ').trim();
}

function mqttSensorsOf({ rooms, outdoor }: Site): { subject: string; options: MqttSensorOptions }[] {
  return [...Object.entries(rooms), ['outdoor', outdoor] as const].flatMap(([place, parts]) =>
    Object.entries(parts?.sensors ?? {}).flatMap(([name, options]) =>
      options.driver === 'mqtt' ? { subject: `sensor ${place}/${name}`, options } : [],
    ),
  );
}

/** The broker's own check tells of one that cannot be reached. */
async function listZigbee(examination: SiteExamination, topics: string[]): Promise<ZigbeeDevice[]> {
  const { url } = examination.site.mqtt;
  if (url === undefined) return [];
  return endpointOf(examination, url)
    .then((endpoint) => readZigbeeDevices(endpoint, examination.clock, topics.flatMap(zigbee2mqttBases)))
    .catch(() => []);
}

function checkListing(
  entries: { subject: string; topic: string }[],
  devices: Map<string, ZigbeeDevice>,
): Finding[] {
  if (entries.length > 0 && devices.size === 0) {
    const message =
      "Zigbee2MQTT's list of devices could not be read, so their keys and off timers were not checked.";
    const fix = 'Name its broker in "mqtt", start Zigbee2MQTT, and let the gateway read its bridge/devices.';
    return [warning('Zigbee', message, fix)];
  }
  return entries
    .filter(({ topic }) => !devices.has(topic))
    .map(({ subject, topic }) =>
      warning(
        subject,
        `Zigbee2MQTT lists no device at ${topic}, so the most usual keys are assumed.`,
        'Unless that is a group, compare it with "casement init --broker URL --list".',
      ),
    );
}

function checkSensorKeys(
  subject: string,
  { fields, named }: MqttSensorOptions,
  device?: ZigbeeDevice,
): Finding[] {
  if (!device) return [];
  const isExposed = (key: string | null): boolean =>
    device.features.some(({ property }) => key !== null && property === withoutNegation(key));
  const unread = Object.entries(zigbeeSensorKeys(device)).filter(([quantity, key]) => {
    const own = fields[quantity as Quantity];
    return named.includes(quantity) ? own !== null && !isExposed(own) : own !== key;
  });
  if (unread.length === 0) return [];
  const quantities = unread.map(([quantity]) => quantity).join(', ');
  return [
    warning(
      subject,
      `The ${device.vendor} ${device.model} gives ${quantities}, but not as the site file reads it.`,
      `Give it "fields": ${JSON.stringify(Object.fromEntries(unread))}, or null for what is not wanted.`,
    ),
  ];
}

function checkOutput(subject: string, options: OutputOptions, device?: ZigbeeDevice): Finding | [] {
  const onMqtt = 'topic' in options ? (options as MqttOutputOptions) : undefined;
  const dialect = onMqtt && dialectOf(onMqtt, device);
  if (dialect?.mismatch)
    return failure(subject, asSentence(dialect.mismatch), 'Correct its entry in the site file.');
  if (can(options, 'position')) {
    if (dialect?.position !== 'never' || options.endsOnly) return [];
    return failure(subject, 'It takes no positions.', 'Give it "endsOnly": true.');
  }
  if ('control' in options && options.control === 'setpoint') {
    const lowestC = dialect?.scale?.toDevice(options.offC) ?? options.offC;
    const message = `It takes no set-point under ${lowestC} °C, so it heats the room to that when told to shut.`;
    return lowestC > options.offC + 1 ? warning(subject, message, 'Lower its minimum, or raise "offC".') : [];
  }
  if ('watchdog' in options && options.watchdog) return ok(subject, 'Each command arms its watchdog.');
  if (!onMqtt || !dialect)
    return warning(subject, STAYS_ON, 'Give it a "watchdog", or set the timeout on the device.');
  if (!hasOffTimer(dialect)) return warning(subject, STAYS_ON, adviceOn(onMqtt));
  const seconds = offSecondsOf(onMqtt);
  // Only a trial shows whether a Zigbee relay's firmware obeys its timer.
  return onMqtt.preset === 'zigbee2mqtt'
    ? ok(subject, `It is sent an off timer of ${seconds} s. Some firmware ignores that, so try it once.`)
    : ok(subject, `It switches itself off ${seconds} s after the gateway dies.`);
}

function adviceOn({ driver, resendSeconds }: MqttOutputOptions): string {
  return driver === 'mqtt'
    ? `Set a timer of over ${resendSeconds} s on the device, or fit a thermostat. Then give it "offTimer": false.`
    : 'Check that it can do no harm if it is left running.';
}
