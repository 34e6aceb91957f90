import * as v from 'valibot';
import { boilerOptions, drivenWindowOptions, fanOptions, heatingOptions } from '../actuators/options.ts';
import { outputClaims, pinClaims } from '../actuators/wiring.ts';
import type { Claim } from '../drivers/claims.ts';
import { kindOf, sensorOptions } from '../drivers/options.ts';
import { entriesOf, fieldsOf, type KeyPath, type Problem } from './problem.ts';

/** A Pi's higher lines run its own SD card, radio and power. */
const LAST_HEADER_PIN = 27;

type Use = Claim & { path: KeyPath };
type OutputSchema =
  typeof boilerOptions | typeof drivenWindowOptions | typeof fanOptions | typeof heatingOptions;

/** Finds two users of one pin, address or port, and settings that contradict each other. */
export function findConflicts(json: unknown): Problem[] {
  const site = fieldsOf(json);
  const uses = sensorUses(fieldsOf(site.outdoor).sensors, ['outdoor', 'sensors']);
  const problems = mqttConflicts(fieldsOf(site.mqtt));
  uses.push(...outputUses(boilerOptions, site.boiler, ['boiler']));
  for (const [name, room] of entriesOf(site.rooms)) {
    const path = ['rooms', name];
    problems.push(...calendarConflicts(room, path), ...outputConflicts(room, path));
    uses.push(
      ...sensorUses(room.sensors, [...path, 'sensors']),
      ...outputUses(drivenWindowOptions, room.window, [...path, 'window']),
      ...entriesOf(room.windows).flatMap(([windowName, window]) =>
        outputUses(drivenWindowOptions, window, [...path, 'windows', windowName]),
      ),
      ...outputUses(heatingOptions, room.heating, [...path, 'heating']),
      ...outputUses(fanOptions, room.fan, [...path, 'fan']),
      ...usesAt([...path, 'indicator'], pinClaims(fieldsOf(room.indicator))),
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
    else if (use.sharedAs === undefined || use.sharedAs !== first.sharedAs) {
      const message = `needs ${use.resource}, which ${first.path.join('.')} uses already. Give each its own`;
      problems.push({ path: use.path, message });
    }
  }
  return problems;
}

function usesAt(path: KeyPath, claims: Claim[]): Use[] {
  return claims.map((claim) => ({ ...claim, path: claim.key === undefined ? path : [...path, claim.key] }));
}

function outputUses(schema: OutputSchema, json: unknown, path: KeyPath): Use[] {
  if (json === undefined) return [];
  const { success, output } = v.safeParse(schema, json);
  return usesAt(path, success ? outputClaims(output) : pinClaims(fieldsOf(json)));
}

function sensorUses(sensors: unknown, parent: KeyPath): Use[] {
  return entriesOf(sensors).flatMap(([name, json]) => {
    const { success, output } = v.safeParse(sensorOptions, json);
    return success ? usesAt([...parent, name], kindOf(output).claims(output)) : [];
  });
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
