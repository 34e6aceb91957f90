import * as v from 'valibot';
import { KINDS_IN_ORDER, kindOf, outputClaims, outputOptions } from '../actuators/options.ts';
import { ROLE_NAMES, type SiteRole } from '../actuators/roles.ts';
import { textOf } from '../common/text-of.ts';
import type { ResourceClaim } from '../drivers/claims.ts';
import {
  type SensorOptions,
  sensorClaims,
  kindOf as sensorKindOf,
  sensorOptions,
} from '../drivers/options.ts';
import type { Quantity } from '../drivers/sample.ts';
import { isDeclared, mayGive } from '../drivers/sources.ts';
import { airUnitOptions, airUnitProblems } from './air-unit-options.ts';
import { entriesOf, fieldsOf, type KeyPath, keyName, MAX_PROBLEMS, type Problem } from './problem.ts';

const OFFSET_QUANTITIES = {
  co2Ppm: 'co2',
  temperatureC: 'temperature',
  humidityPercent: 'humidity',
} as const;
const ROOM_ONLY_QUANTITIES: Quantity[] = ['windowOpen', 'button'];

/** The keys under which a room lists several outputs of one role. */
const PLURALS: Partial<Record<SiteRole, string>> = { window: 'windows', heating: 'radiators' };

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

type ResourceUse = ResourceClaim & { path: KeyPath };

/** Visits every device of a site of any shape, for what no one key's schema can see. */
export function findConflicts(json: unknown): Problem[] {
  const site = fieldsOf(json);
  const uses: ResourceUse[] = [];
  const problems = mqttConflicts(fieldsOf(site.mqtt));
  const addSensors = (sensors: unknown, parent: KeyPath): void => {
    for (const [name, json] of entriesOf(sensors)) {
      const { success, output } = v.safeParse(sensorOptions, json);
      if (!success) continue;
      const path = [...parent, name];
      uses.push(...usesAt(path, sensorClaims(output)));
      problems.push(...sensorConflicts(output, json, path), ...presetConflicts(json, path));
      const conflict = sensorKindOf(output).conflict?.(output);
      if (conflict) problems.push({ path: [...path, conflict.key], message: conflict.message });
    }
  };
  const addOutput = (role: SiteRole, json: unknown, path: KeyPath): void => {
    if (json === undefined) return;
    const draft = fieldsOf(json);
    const { success, output } = v.safeParse(role === 'airUnit' ? airUnitOptions : outputOptions[role], json);
    const claims = success
      ? [...outputClaims(output), ...(kindOf(output).inputClaims?.(output) ?? [])]
      : KINDS_IN_ORDER.flatMap((kind) => kind.draftClaims?.(draft) ?? []);
    uses.push(...usesAt(path, claims));
    if (role !== 'indicator') problems.push(...presetConflicts(draft, path));
    for (const message of KINDS_IN_ORDER.flatMap((kind) => kind.draftProblem?.(draft, role) ?? []))
      problems.push({ path, message });
    const conflict = success ? kindOf(output).conflict?.(output) : undefined;
    if (conflict) problems.push({ path: [...path, conflict.key], message: conflict.message });
  };
  addSensors(fieldsOf(site.outdoor).sensors, ['outdoor', 'sensors']);
  addOutput('boiler', site.boiler, ['boiler']);
  for (const [name, unit] of entriesOf(site.airUnits)) {
    addOutput('airUnit', unit, ['airUnits', name]);
    for (const role of ['bypass', 'boost'] as const) addOutput(role, unit[role], ['airUnits', name, role]);
  }
  for (const [name, room] of entriesOf(site.rooms)) {
    const path = ['rooms', name];
    problems.push(...roomConflicts(room, path));
    addSensors(room.sensors, [...path, 'sensors']);
    for (const role of ROLE_NAMES) {
      addOutput(role, room[role], [...path, role]);
      const plural = PLURALS[role];
      if (!plural) continue;
      for (const [key, output] of entriesOf(room[plural])) addOutput(role, output, [...path, plural, key]);
    }
  }
  return [...problems, ...airUnitProblems(site), ...clashesAmong(uses, site.gpioChip === undefined)];
}

/** Finds two users of one pin, address or port. */
function clashesAmong(uses: ResourceUse[], isOnPi: boolean): Problem[] {
  const problems: Problem[] = [];
  const firstUses = new Map<string, ResourceUse>();
  for (const use of uses) {
    if (problems.length >= MAX_PROBLEMS) break;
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
      const message = `needs ${use.resource}, which ${keyName(first.path)} uses already. ${advice}`;
      problems.push({ path: use.path, message });
    }
  }
  return problems;
}

function usesAt(path: KeyPath, claims: ResourceClaim[]): ResourceUse[] {
  return claims.map((claim) => ({ ...claim, path: claim.key === undefined ? path : [...path, claim.key] }));
}

/** Finds settings that would do nothing, while their user believes otherwise. */
function sensorConflicts(options: SensorOptions, written: Record<string, unknown>, path: KeyPath): Problem[] {
  const problems: Problem[] = Object.entries(OFFSET_QUANTITIES)
    .filter(([key, quantity]) => key in fieldsOf(options.offsets) && mayGive(options, quantity) === false)
    .map(([key, quantity]) => ({
      path: [...path, 'offsets', key],
      message: `would do nothing, as no ${quantity} is read from this sensor`,
    }));
  if (path[0] !== 'outdoor') return problems;
  for (const quantity of ROOM_ONLY_QUANTITIES) {
    if (isDeclared(options, quantity) || fieldsOf(written.fields)[quantity])
      problems.push({
        path,
        message: `gives ${quantity}, which belongs to a room. Move it to that room's sensors`,
      });
  }
  return problems;
}

function presetConflicts({ preset, topic }: Record<string, unknown>, path: KeyPath): Problem[] {
  const [part] = PRESET_PARTS.get(preset)?.exec(textOf(topic)) ?? [];
  const message = `must be the device's own topic: the preset adds "${part}" and the like`;
  return part === undefined ? [] : [{ path: [...path, 'topic'], message }];
}

function roomConflicts(room: Record<string, unknown>, path: KeyPath): Problem[] {
  const unscheduled = room.schedule === undefined ? ['holidays', 'exceptions'] : [];
  return [
    ...refuse(room, path, unscheduled, 'needs a "schedule": without one the room is always in use'),
    ...Object.entries(PLURALS).flatMap(([role, plural]) =>
      refuse(room, path, role in room ? [plural] : [], `cannot go with "${role}". List them all here`),
    ),
  ];
}

/** Makes a problem of each of the keys that is given. */
function refuse(json: Record<string, unknown>, path: KeyPath, keys: string[], message: string): Problem[] {
  return keys.filter((key) => key in json).map((key) => ({ path: [...path, key], message }));
}

/** A setting that would be silently ignored leaves the user believing in protection that is not there. */
function mqttConflicts(mqtt: Record<string, unknown>): Problem[] {
  const given = (keys: string[], message: string): Problem[] => refuse(mqtt, ['mqtt'], keys, message);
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
