import * as v from 'valibot';
import { JOG_OUTPUTS } from '../actuators/roles.ts';
import { InputError, messageOf } from '../common/errors.ts';
import { flag, numberIn, suggest } from '../common/options.ts';
import type { SensorOptions } from '../drivers/options.ts';
import type { Calibration } from '../drivers/running-sensor.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { type CommandEntry, logCommand, logRefusal } from '../room/command-log.ts';
import type { CalendarStatus } from '../room/held-calendars.ts';
import type { ForecastStatus } from '../room/held-forecast.ts';
import { MAX_JOG_SECONDS } from '../room/jog.ts';
import { type WordedState, wordedState } from '../room/room-state.ts';
import type { SensorGroup } from '../room/sensor-group.ts';
import type { SensorReport } from '../room/sensor-health.ts';
import type { Cell } from '../store/store.ts';
import type { Clock } from '../time/clock.ts';
import { type Requests, shortText } from './requests.ts';

/** Stands for a room's name, for the sensors that belong to none. */
export const OUTDOOR = 'outdoor';
const CALIBRATIONS_KEPT = 100;
const SOURCE = 'the command line';

export interface CalibrationRecord extends Calibration {
  wallMs: number;
  referencePpm: number;
}

export type SensorStatus = SensorReport & { calibrations: CalibrationRecord[] };

export interface LockResult {
  /** A sentence for each remote motor that could not be stopped. */
  unsafe: string[];
  /** The single-relay windows that are open, and so would shut if their relay dropped. */
  heldOpen: string[];
}

export interface Status {
  wallMs: number;
  isBrokerConnected: boolean;
  storageFault: string | null;
  awayUntilWallMs: number | null;
  forecast: ForecastStatus;
  calendars: Record<string, CalendarStatus>;
  rooms: Record<string, WordedState>;
  /** A key is the room, or "outdoor", and the sensor's name: "b12/wall". */
  sensors: Record<string, SensorStatus>;
}

interface ServiceParts {
  gateway: Gateway;
  clock: Clock;
  isBrokerConnected(): boolean;
  /** Waits for a locked room's remote motors to be stopped, and returns a sentence for each that was not. */
  confirmStill(room: string): Promise<string[]>;
  calibrate(options: SensorOptions, referencePpm: number): Promise<Calibration>;
}

/** What an installer can ask of a running gateway. Of these, MQTT offers only `set`. */
export function acceptServiceRequests(requests: Requests, parts: ServiceParts): void {
  const { gateway } = parts;
  requests.accept('status', {}, () => statusOf(parts));
  requests.accept('set', { room: shortText, command: v.unknown() }, async ({ room, command }) => {
    const answer = await gateway.commandFromJson(room, command, SOURCE);
    const state = gateway.stateOf(room);
    return { ...(state && wordedState(state)), ...answer };
  });
  requests.accept('set-building', { command: v.unknown() }, ({ command }) =>
    gateway.commandBuildingFromJson(command, SOURCE),
  );
  requests.accept(
    'lock',
    { room: shortText, isLocked: flag },
    async ({ room, isLocked }): Promise<LockResult> => {
      await gateway.lock(room, isLocked, SOURCE);
      if (!isLocked) return { unsafe: [], heldOpen: [] };
      const { panes } = gateway.room(room).outputs.windows;
      const heldOpen = panes.filter(({ drive }) => drive.isHeldOpen).map(({ options }) => options.name);
      return { unsafe: await parts.confirmStill(room), heldOpen };
    },
  );
  requests.accept(
    'jog',
    {
      room: shortText,
      output: v.picklist(JOG_OUTPUTS),
      window: v.optional(shortText),
      seconds: numberIn(0, MAX_JOG_SECONDS),
    },
    ({ room, ...request }, hungUp) =>
      logged(gateway, { target: room, command: { jog: request } }, () =>
        gateway.room(room).runByHand(request, hungUp),
      ),
  );
  requests.accept(
    'calibrate',
    { place: shortText, sensor: shortText, referencePpm: numberIn(400, 2000) },
    (request) =>
      logged(gateway, { target: request.place, command: { calibrate: request } }, () =>
        calibrate(parts, request),
      ),
  );
}

/** The command is logged before it runs, since a jog moves a motor for minutes. */
async function logged<Result>(
  { store }: Gateway,
  sent: CommandEntry,
  run: () => Promise<Result>,
): Promise<Result> {
  const entry = { ...sent, source: SOURCE };
  logCommand(store.log, entry);
  try {
    return await run();
  } catch (error) {
    logRefusal(store.log, entry, messageOf(error));
    throw error;
  }
}

function statusOf({ gateway, clock, isBrokerConnected }: ServiceParts): Status {
  const sensorsAt = (place: string, sensorGroup: SensorGroup): [string, SensorStatus][] =>
    Object.entries(sensorGroup.report()).map(([name, report]) => [
      `${place}/${name}`,
      { ...report, calibrations: calibrationsOf(gateway, place, name).get() ?? [] },
    ]);
  const { roomNames } = gateway;
  return {
    wallMs: clock.wallMs(),
    isBrokerConnected: isBrokerConnected(),
    storageFault: gateway.store.fault ?? null,
    forecast: gateway.building.forecast.statusAt(clock.wallMs()),
    calendars: gateway.building.calendars.statuses,
    awayUntilWallMs: gateway.building.awayUntilWallMs ?? null,
    rooms: gateway.states,
    sensors: Object.fromEntries([
      ...sensorsAt(OUTDOOR, gateway.outdoor),
      ...roomNames.flatMap((room) => sensorsAt(room, gateway.room(room).sensorGroup)),
    ]),
  };
}

async function calibrate(
  { gateway, clock, calibrate }: ServiceParts,
  { place, sensor, referencePpm }: { place: string; sensor: string; referencePpm: number },
): Promise<CalibrationRecord> {
  const isOutdoor = place === OUTDOOR && !gateway.roomNames.includes(place);
  const { sensors } = (isOutdoor ? gateway.outdoor : gateway.room(place).sensorGroup).parts;
  const options = Object.hasOwn(sensors, sensor) ? sensors[sensor] : undefined;
  if (!options) {
    const names = Object.keys(sensors);
    throw new InputError(
      `${place} has no sensor ${sensor}. ${names.length > 0 ? suggest(sensor, names) : ''}`.trim(),
    );
  }
  const record = { ...(await calibrate(options, referencePpm)), referencePpm, wallMs: clock.wallMs() };
  const records = calibrationsOf(gateway, place, sensor);
  records.set([...(records.get() ?? []).slice(1 - CALIBRATIONS_KEPT), record]);
  await records.commit().catch((cause: unknown) => {
    throw new Error('The sensor is calibrated, but the record of it has not reached the disk.', { cause });
  });
  return record;
}

function calibrationsOf({ store }: Gateway, place: string, sensor: string): Cell<CalibrationRecord[]> {
  return store.cell(`calibrations/${place}/${sensor}`);
}
