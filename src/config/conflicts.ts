import * as v from 'valibot';
import { kindOf as actuatorKindOf, KINDS_IN_ORDER, outputOptions } from '../actuators/options.ts';
import { ROLE_NAMES, type SiteRole } from '../actuators/roles.ts';
import { outputClaims } from '../actuators/wiring.ts';
import { kindOf, sensorOptions } from '../drivers/options.ts';
import { clashesAmong, type ResourceUse, usesAt } from './clashes.ts';
import { calendarConflicts, mqttConflicts, presetConflicts, windowConflicts } from './contradictions.ts';
import { entriesOf, fieldsOf, type KeyPath, type Problem } from './problem.ts';
import { sensorConflicts } from './sensor-conflicts.ts';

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
    problems.push(...presetConflicts(draft, path));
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
