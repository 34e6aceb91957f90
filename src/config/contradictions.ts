import type { OutputOptions } from '../actuators/options.ts';
import { textOf } from '../common/text-of.ts';
import { fieldsOf, type KeyPath, type Problem } from './problem.ts';

/** The parts of a topic that each preset adds by itself. */
const PRESET_PARTS = new Map<unknown, RegExp>([
  ['zigbee2mqtt', /\/set$/],
  ['tasmota', /^(tele|cmnd|stat)\//],
  ['esphome', /\/(state|command)$/],
  ['shelly-gen1', /\/(relay|roller|sensor)\/.*/],
  ['shelly-gen2', /(\/events)?\/rpc$/],
]);

/** Finds an output that would be told the same for off as for on, and so could never shut. */
export function sameEnds(output: OutputOptions): { key: string; message: string } | undefined {
  if ('shutValue' in output && output.shutValue === output.openValue)
    return { key: 'shutValue', message: `must differ from openValue, which is ${output.openValue}` };
  if ('onC' in output && output.onC <= output.offC)
    return { key: 'onC', message: `must be above offC, which is ${output.offC}` };
  if (output.driver === 'mqtt' && output.onPayload !== undefined && output.onPayload === output.offPayload)
    return { key: 'offPayload', message: 'must differ from onPayload' };
  if (output.driver !== 'modbus') return undefined;
  const sent = output.table === 'coil' ? Math.sign : Number;
  if (sent(output.onValue) !== sent(output.offValue)) return undefined;
  return {
    key: 'offValue',
    message: 'must differ from onValue, which for a coil means that one of them is 0',
  };
}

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

export function outputConflicts(room: Record<string, unknown>, path: KeyPath): Problem[] {
  const problems: Problem[] = [];
  if ('window' in room && 'windows' in room)
    problems.push({ path: [...path, 'windows'], message: 'cannot go with "window". List them all here' });
  const indicator = fieldsOf(room.indicator);
  if (indicator.driver === 'gpio' && 'amber' in indicator === 'blue' in indicator) {
    const message = 'needs either "amber", for three lamps, or "blue", for an RGB lamp';
    problems.push({ path: [...path, 'indicator'], message });
  }
  return problems;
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
