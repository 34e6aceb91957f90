import { textOf } from '../common/text-of.ts';
import type { KeyPath, Problem } from './problem.ts';

/** The parts of a topic that each preset adds by itself. */
const PRESET_PARTS = new Map<unknown, RegExp>([
  ['zigbee2mqtt', /\/set$/],
  ['tasmota', /^(tele|cmnd|stat)\//],
  ['esphome', /\/(state|command)$/],
  ['shelly-gen1', /\/(relay|roller|sensor)\/.*/],
  ['shelly-gen2', /(\/events)?\/rpc$/],
]);

export function presetConflicts({ preset, topic }: Record<string, unknown>, path: KeyPath): Problem[] {
  const [part] = PRESET_PARTS.get(preset)?.exec(textOf(topic)) ?? [];
  if (part === undefined) return [];
  return [
    {
      path: [...path, 'topic'],
      message: `must be the device's own topic: the preset adds "${part}" and the like`,
    },
  ];
}

export function windowConflicts(room: Record<string, unknown>, path: KeyPath): Problem[] {
  if (!('window' in room && 'windows' in room)) return [];
  return [{ path: [...path, 'windows'], message: 'cannot go with "window". List them all here' }];
}

export function calendarConflicts(room: Record<string, unknown>, path: KeyPath): Problem[] {
  return ['holidays', 'exceptions']
    .filter((key) => key in room && room.schedule === undefined)
    .map((key) => ({
      path: [...path, key],
      message: 'needs a "schedule": without one the room is always in use',
    }));
}

/** A setting that would be silently ignored leaves the user believing in protection that is not there. */
export function mqttConflicts(mqtt: Record<string, unknown>): Problem[] {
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
