import * as v from 'valibot';
import { kindOf as actuatorKindOf, KINDS_IN_ORDER, outputOptions } from '../actuators/options.ts';
import { ROLE_NAMES, type SiteRole } from '../actuators/roles.ts';
import { outputClaims } from '../actuators/wiring.ts';
import type { ResourceClaim } from '../drivers/claims.ts';
import { kindOf, type SensorOptions, sensorOptions } from '../drivers/options.ts';
import type { Quantity } from '../drivers/sample.ts';
import { isDeclared, mayGive } from '../drivers/sources.ts';
import { calendarConflicts, mqttConflicts, presetConflicts, windowConflicts } from './contradictions.ts';
import { entriesOf, fieldsOf, type KeyPath, keyName, MAX_PROBLEMS, type Problem } from './problem.ts';

const OFFSET_QUANTITIES = {
  co2Ppm: 'co2',
  temperatureC: 'temperature',
  humidityPercent: 'humidity',
} as const;
const ROOM_ONLY_QUANTITIES: Quantity[] = ['windowOpen', 'button'];

/** A Pi's higher lines run its own SD card, radio and power. */
const LAST_HEADER_PIN = 27;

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
      uses.push(...usesAt(path, kindOf(output).claims(output)));
      problems.push(...sensorConflicts(output, json, path), ...presetConflicts(json, path));
    }
  };
  const addOutput = (role: SiteRole, json: unknown, path: KeyPath): void => {
    if (json === undefined) return;
    const draft = fieldsOf(json);
    const { success, output } = v.safeParse(outputOptions[role], json);
    const claims = success
      ? outputClaims(output)
      : KINDS_IN_ORDER.flatMap((kind) => kind.draftClaims?.(draft) ?? []);
    uses.push(...usesAt(path, claims));
    if (role !== 'indicator') problems.push(...presetConflicts(draft, path));
    for (const message of KINDS_IN_ORDER.flatMap((kind) => kind.draftProblem?.(draft, role) ?? []))
      problems.push({ path, message });
    const conflict = success ? actuatorKindOf(output).conflict?.(output) : undefined;
    if (conflict) problems.push({ path: [...path, conflict.key], message: conflict.message });
  };
  addSensors(fieldsOf(site.outdoor).sensors, ['outdoor', 'sensors']);
  addOutput('boiler', site.boiler, ['boiler']);
  for (const [name, room] of entriesOf(site.rooms)) {
    const path = ['rooms', name];
    problems.push(...calendarConflicts(room, path), ...windowConflicts(room, path));
    addSensors(room.sensors, [...path, 'sensors']);
    for (const role of ROLE_NAMES) {
      addOutput(role, room[role], [...path, role]);
      if (role !== 'window') continue;
      for (const [key, window] of entriesOf(room.windows)) addOutput(role, window, [...path, 'windows', key]);
    }
  }
  return [...problems, ...clashesAmong(uses, site.gpioChip === undefined)];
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
