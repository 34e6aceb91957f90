import * as v from 'valibot';
import {
  boilerOptions,
  drivenWindowOptions,
  fanOptions,
  heatingOptions,
  type OutputOptions,
} from '../actuators/options.ts';
import { outputClaims, pinClaims } from '../actuators/wiring.ts';
import { textOf } from '../common/text-of.ts';
import type { Claim } from '../drivers/claims.ts';
import { kindOf, sensorOptions } from '../drivers/options.ts';
import { entriesOf, fieldsOf, type KeyPath, type Problem } from './problem.ts';
import { sensorConflicts } from './sensor-conflicts.ts';

/** A Pi's higher lines run its own SD card, radio and power. */
const LAST_HEADER_PIN = 27;
/** The parts of a topic that each preset adds by itself. */
const PRESET_PARTS = new Map<unknown, RegExp>([
  ['zigbee2mqtt', /\/set$/],
  ['tasmota', /^(tele|cmnd|stat)\//],
  ['esphome', /\/(state|command)$/],
  ['shelly-gen1', /\/(relay|roller|sensor)\/.*/],
  ['shelly-gen2', /(\/events)?\/rpc$/],
]);

type Use = Claim & { path: KeyPath };
type OutputSchema =
  typeof boilerOptions | typeof drivenWindowOptions | typeof fanOptions | typeof heatingOptions;

/** Finds two users of one pin, address or port, and settings that contradict each other. */
export function findConflicts(json: unknown): Problem[] {
  const site = fieldsOf(json);
  const uses: Use[] = [];
  const problems = mqttConflicts(fieldsOf(site.mqtt));
  const addSensors = (sensors: unknown, parent: KeyPath): void => {
    for (const [name, json] of entriesOf(sensors)) {
      const { success, output } = v.safeParse(sensorOptions, json);
      if (!success) continue;
      const path = [...parent, name];
      uses.push(...usesAt(path, kindOf(output).claims(output)));
      problems.push(...sensorConflicts(output, json, path), ...presetConflicts(json, path));
    }
  };
  const addOutput = (schema: OutputSchema, json: unknown, path: KeyPath): void => {
    if (json === undefined) return;
    const { success, output } = v.safeParse(schema, json);
    uses.push(...usesAt(path, success ? outputClaims(output) : pinClaims(fieldsOf(json))));
    problems.push(...presetConflicts(fieldsOf(json), path));
    const fault = success ? sameEnds(output) : undefined;
    if (fault) problems.push({ path: [...path, fault.key], message: fault.message });
  };
  addSensors(fieldsOf(site.outdoor).sensors, ['outdoor', 'sensors']);
  addOutput(boilerOptions, site.boiler, ['boiler']);
  for (const [name, room] of entriesOf(site.rooms)) {
    const path = ['rooms', name];
    problems.push(...calendarConflicts(room, path), ...outputConflicts(room, path));
    addSensors(room.sensors, [...path, 'sensors']);
    addOutput(drivenWindowOptions, room.window, [...path, 'window']);
    for (const [windowName, window] of entriesOf(room.windows))
      addOutput(drivenWindowOptions, window, [...path, 'windows', windowName]);
    addOutput(heatingOptions, room.heating, [...path, 'heating']);
    addOutput(fanOptions, room.fan, [...path, 'fan']);
    uses.push(...usesAt([...path, 'indicator'], pinClaims(fieldsOf(room.indicator))));
  }
  return [...problems, ...clashesAmong(uses, site.gpioChip === undefined)];
}

function clashesAmong(uses: Use[], isOnPi: boolean): Problem[] {
  const problems: Problem[] = [];
  const firstUses = new Map<string, Use>();
  for (const use of uses) {
    if ((use.pin ?? 0) > LAST_HEADER_PIN && isOnPi) {
      problems.push({
        path: use.path,
        message: `must be a BCM number, 0 to ${LAST_HEADER_PIN}, and not a position on the header`,
      });
    }
    const first = firstUses.get(use.resource);
    if (!first) firstUses.set(use.resource, use);
    else if (use.sharedAs === undefined || use.sharedAs !== first.sharedAs) {
      const advice = (first.advice && use.advice) ?? 'Give each its own';
      const message = `needs ${use.resource}, which ${first.path.join('.')} uses already. ${advice}`;
      problems.push({ path: use.path, message });
    }
  }
  return problems;
}

function usesAt(path: KeyPath, claims: Claim[]): Use[] {
  return claims.map((claim) => ({ ...claim, path: claim.key === undefined ? path : [...path, claim.key] }));
}

/** Finds an output that would be told the same for off as for on, and so could never shut. */
function sameEnds(output: OutputOptions): { key: string; message: string } | undefined {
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

function presetConflicts({ preset, topic }: Record<string, unknown>, path: KeyPath): Problem[] {
  const [part] = PRESET_PARTS.get(preset)?.exec(textOf(topic)) ?? [];
  if (part === undefined) return [];
  return [
    {
      path: [...path, 'topic'],
      message: `must be the device's own topic: the preset adds "${part}" and the like`,
    },
  ];
}

function outputConflicts(room: Record<string, unknown>, path: KeyPath): Problem[] {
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
