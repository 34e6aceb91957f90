import { isDeepStrictEqual } from 'node:util';
import type { RoomOptions, Site } from '../../config/site.ts';
import type { RoomStates } from '../runner.ts';

/** Judges the parsed sites and not the patch, which could reach the same keys through a template. */
export function checkPermitted(before: Site, after: Site, rooms: RoomStates): void {
  if (!isDeepStrictEqual(before.fleet, after.fleet))
    throw new Error('A rollout cannot change "fleet". Edit that on the gateway.');
  const motorsOf = (room: RoomOptions | undefined): unknown => room && [room.window, room.windows, room.fan];
  for (const name of Object.keys({ ...before.rooms, ...after.rooms })) {
    const [was, is] = [before.rooms[name], after.rooms[name]];
    // Nor may it set one, since rolling back would lift it.
    if (Boolean(was?.serviceLock) !== Boolean(is?.serviceLock))
      throw new Error(`A rollout cannot change the service lock of room ${name}.`);
    if ((was?.serviceLock || rooms[name]?.locked) && !isDeepStrictEqual(motorsOf(was), motorsOf(is)))
      throw new Error(`Room ${name} is locked for service, so a rollout cannot change its motors.`);
  }
}

interface Symptom {
  description: string;
  /** Others may only mean that a sensor is warming up. */
  isUrgent: boolean;
}

/** Returns what is wrong now, and was not before. */
export function newSymptoms(before: RoomStates, now: RoomStates): Symptom[] {
  return Object.entries(now).flatMap(([room, state]) => {
    const was = before[room];
    const alarms = state.alarms
      .filter(({ code }) => !was?.alarms.some((old) => old.code === code))
      .map(({ code }) => ({
        description: `room ${room} has the alarm ${code}`,
        isUrgent: code.endsWith('-fault'),
      }));
    const losses = (['co2', 'temperature'] as const)
      .filter((quantity) => state[quantity] === null && typeof was?.[quantity] === 'number')
      .map((quantity) => ({ description: `room ${room} has lost its ${quantity} reading`, isUrgent: false }));
    return [...alarms, ...losses];
  });
}
