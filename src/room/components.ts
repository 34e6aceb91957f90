import type { AirSupply } from '../config/air-unit-options.ts';
import { type RoomOptions, windLimitsOf } from '../config/site.ts';
import type { Calendar } from '../control/calendar-options.ts';
import type { RoomSettings } from '../control/conditions.ts';
import type { RoomContext } from './context.ts';
import { Inputs } from './inputs.ts';
import type { Outputs } from './outputs.ts';
import { SensorGroup } from './sensor-group.ts';
import { settingsOf } from './settings.ts';

/** This is all that a reload may change. */
export interface RoomSetUp {
  options: RoomOptions;
  calendar: Calendar;
  outdoor: SensorGroup;
  airSupply?: AirSupply | undefined;
}

/** Describes what a reload does to a room that it keeps. Outputs whose options are as they were run on untouched. */
export interface RoomChange {
  options: RoomOptions;
  rebuildsSensors: boolean;
}

/** These follow from a set-up. */
export interface RoomComponents extends RoomSetUp {
  settings: RoomSettings;
  /** These settings hold while the room's air unit cannot run. */
  unsupplied: RoomSettings;
  indoor: SensorGroup;
  inputs: Inputs;
}

/** These last as long as the room does, whatever its set-up. */
export interface LastingParts {
  name: string;
  context: RoomContext;
  outputs: Outputs;
  onUrgentChange(): void;
  onSignificantAir(): void;
  onButton(): void;
}

/** Builds what the set-up has and the room lacks. `kept` is the room's group of sensors, if that runs on. */
export function buildComponents(
  { name, context, outputs, ...listeners }: LastingParts,
  { options, calendar, outdoor, airSupply }: RoomSetUp,
  kept?: SensorGroup,
): RoomComponents {
  outputs.build(options);
  const indoor =
    kept ??
    new SensorGroup({
      room: { name, options },
      sensors: options.sensors,
      windLimits: windLimitsOf([options]),
      context,
      ...listeners,
    });
  outputs.stagger.notBeforeMs = Math.max(indoor.fireHeardByMs, outdoor.fireHeardByMs);
  const unsupplied = settingsOf(options, context.safety);
  const settings = airSupply ? settingsOf(options, context.safety, airSupply) : unsupplied;
  const panes = settings.window?.panes;
  const inputs = new Inputs({ options, panes, calendar, outdoor, indoor, outputs, context });
  return { options, calendar, outdoor, settings, unsupplied, indoor, inputs };
}
