import { SCD4X_ADDRESS } from '../drivers/scd4x/options.ts';
import { entriesOf, fieldsOf, type KeyPath, type Problem } from './problem.ts';

/** A Pi's higher lines run its own SD card, radio and power. */
const LAST_HEADER_PIN = 27;
const I2C_BUS_1_PINS = [2, 3];
const FIRST_SERIAL_PINS = [14, 15];

interface Use {
  resource: string;
  path: KeyPath;
  pin?: number;
  /** The devices on a bus share its pins with each other, though not with a relay. */
  isBusPin?: boolean;
}

/** Finds two users of one pin, address or port, and settings that contradict each other. */
export function findConflicts(json: unknown): Problem[] {
  const site = fieldsOf(json);
  const uses = sensorUses(fieldsOf(site.outdoor).sensors, ['outdoor', 'sensors']);
  const problems = mqttConflicts(fieldsOf(site.mqtt));
  uses.push(...pinUses(site.boiler, ['pin'], ['boiler']));
  for (const [name, room] of entriesOf(site.rooms)) {
    problems.push(...calendarConflicts(room, ['rooms', name]));
    uses.push(
      ...sensorUses(room.sensors, ['rooms', name, 'sensors']),
      ...pinUses(room.window, ['open', 'close'], ['rooms', name, 'window']),
      ...pinUses(room.heating, ['pin'], ['rooms', name, 'heating']),
      ...pinUses(room.fan, ['pin'], ['rooms', name, 'fan']),
    );
  }

  const firstUses = new Map<string, Use>();
  for (const use of uses) {
    if ((use.pin ?? 0) > LAST_HEADER_PIN && site.gpioChip === undefined) {
      problems.push({
        path: use.path,
        message: `must be a BCM number, 0 to ${LAST_HEADER_PIN}, and not a position on the header`,
      });
    }
    const first = firstUses.get(use.resource);
    if (!first) firstUses.set(use.resource, use);
    else if (!(first.isBusPin && use.isBusPin)) {
      const message = `needs ${use.resource}, which ${first.path.join('.')} uses already. Give each its own`;
      problems.push({ path: use.path, message });
    }
  }
  return problems;
}

function pinUses(json: unknown, keys: string[], path: KeyPath): Use[] {
  const actuator = fieldsOf(json);
  return keys
    .filter((key) => actuator.driver === 'gpio' && typeof actuator[key] === 'number')
    .map((key) => ({
      resource: `GPIO pin ${actuator[key]}`,
      pin: Number(actuator[key]),
      path: [...path, key],
    }));
}

function sensorUses(sensors: unknown, parent: KeyPath): Use[] {
  return entriesOf(sensors).flatMap(([name, { driver, bus = 1, path: port }]): Use[] => {
    const path = [...parent, name];
    const withPins = (resource: string, pins: number[]): Use[] => [
      { resource, path },
      ...pins.map((pin) => ({ resource: `GPIO pin ${pin}`, path, isBusPin: true })),
    ];
    if (driver === 'scd4x' && typeof bus === 'number') {
      return withPins(
        `address 0x${SCD4X_ADDRESS.toString(16)} on I2C bus ${bus}`,
        bus === 1 ? I2C_BUS_1_PINS : [],
      );
    }
    if (driver === 'mhz19' && typeof port === 'string') {
      return withPins(`serial port ${port}`, port === '/dev/serial0' ? FIRST_SERIAL_PINS : []);
    }
    return [];
  });
}

function calendarConflicts(room: Record<string, unknown>, path: KeyPath): Problem[] {
  return ['holidays', 'exceptions']
    .filter((key) => key in room && room.schedule === undefined)
    .map((key) => ({
      path: [...path, key],
      message: 'needs a "schedule": without one the room is always in use',
    }));
}

/** A setting that would be silently ignored leaves the user believing in protection that is not there. */
function mqttConflicts(mqtt: Record<string, unknown>): Problem[] {
  const given = (keys: string[], message: string): Problem[] =>
    keys.filter((key) => key in mqtt).map((key) => ({ path: ['mqtt', key], message }));
  const tlsKeys = ['caFile', 'certFile', 'keyFile'];
  if (typeof mqtt.url !== 'string') {
    return given(
      ['username', 'password', 'passwordFile', ...tlsKeys],
      'needs "url": the embedded broker has no login',
    );
  }
  return [
    ...given(['embeddedPort'], 'cannot go with "url". Remove one'),
    ...(/^mqtts:/i.test(mqtt.url) ? [] : given(tlsKeys, 'needs TLS. Start "url" with mqtts://')),
    ...('certFile' in mqtt === 'keyFile' in mqtt
      ? []
      : given(['certFile', 'keyFile'], 'needs both certFile and keyFile')),
  ];
}
