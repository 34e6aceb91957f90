import * as v from 'valibot';
import { boilerOptions, drivenWindowOptions, fanOptions, heatingOptions } from '../actuators/options.ts';
import { outputClaims, pinClaims } from '../actuators/wiring.ts';
import { kindOf, sensorOptions } from '../drivers/options.ts';
import { clashesAmong, type ResourceUse, usesAt } from './clashes.ts';
import {
  calendarConflicts,
  mqttConflicts,
  outputConflicts,
  presetConflicts,
  sameEnds,
} from './contradictions.ts';
import { entriesOf, fieldsOf, type KeyPath, type Problem } from './problem.ts';
import { sensorConflicts } from './sensor-conflicts.ts';

type OutputSchema =
  typeof boilerOptions | typeof drivenWindowOptions | typeof fanOptions | typeof heatingOptions;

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
