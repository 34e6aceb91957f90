import type { RoomOptions } from '../config/site.ts';
import type { Calendar } from '../control/calendar-options.ts';
import type { Conditions, Contact } from '../control/conditions.ts';
import { Timetable } from '../control/timetable.ts';
import { combineHazards } from './hazard-watch.ts';
import type { Outputs } from './outputs.ts';
import type { RoomObjectState } from './room-class.ts';
import type { Station } from './station.ts';
import type { Surroundings } from './surroundings.ts';

export interface InputParts {
  options: RoomOptions;
  calendar: Calendar;
  indoor: Station;
  outdoor: Station;
  outputs: Outputs;
  surroundings: Surroundings;
}

/** Gathers everything that the law needs to know about the present. */
export class Inputs {
  private readonly timetable: Timetable;
  private readonly quietTimes: Timetable | undefined;
  private straySinceMs: number | undefined;

  constructor(private readonly parts: InputParts) {
    const { calendar, options, surroundings } = parts;
    this.timetable = new Timetable(calendar, surroundings.zone);
    this.quietTimes = options.quiet && new Timetable({ schedule: options.quiet }, surroundings.zone);
  }

  read({ override, isQuiet, isLocked = false }: RoomObjectState): Conditions {
    const { options, indoor, outdoor, outputs, surroundings } = this.parts;
    const { clock, zone, building } = surroundings;
    const { windows, heater, fan } = outputs;
    const nowMs = clock.monotonicMs();
    const wallMs = clock.wallMs();
    const air = indoor.read();
    return {
      nowMs,
      minuteOfDay: zone.minuteOfDay(wallMs),
      use: this.timetable.useAt(wallMs, building.awayUntilWallMs),
      co2Ppm: air.co2,
      co2AtMs: indoor.latest.co2AtMs,
      temperatureC: air.temperature,
      temperatureAtMs: indoor.latest.temperatureAtMs,
      humidityPercent: air.humidity,
      outdoor: outdoor.read(),
      isStarting: indoor.isStarting,
      hasFault:
        (windows.fault ?? heater?.fault ?? fan?.fault ?? building.boilerFault) !== undefined ||
        indoor.hasFrozenSensor,
      isHeating: heater?.isOn ?? false,
      heatedMs: heater?.onMs ?? 0,
      dependableHeatShare: outputs.ration?.dependableShare,
      hazards: combineHazards(indoor.hazards, outdoor.hazards),
      contact: this.contactAt(nowMs),
      isLocked: isLocked || options.serviceLock,
      isStopping: building.isStopping,
      overrideOpening: override?.opening,
      isQuiet: isQuiet || (this.quietTimes?.isInUse(wallMs) ?? false),
    };
  }

  private contactAt(nowMs: number): Contact | undefined {
    const { indoor, outputs } = this.parts;
    const level = indoor.latest.windowOpenAt(nowMs);
    this.straySinceMs = level && outputs.windows.areShut ? (this.straySinceMs ?? nowMs) : undefined;
    if (level === undefined) return undefined;
    return {
      isOpen: level > 0,
      strayMs: this.straySinceMs === undefined ? undefined : nowMs - this.straySinceMs,
    };
  }
}
