import type { RoomOptions } from '../config/site.ts';
import type { Calendar } from '../control/calendar-options.ts';
import type { Conditions, Contact } from '../control/conditions.ts';
import { Timetable } from '../control/timetable.ts';
import { HOUR_MS, SECOND_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';
import { combineHazards } from './hazard-watch.ts';
import type { Outputs } from './outputs.ts';
import type { RoomObjectState } from './room-class.ts';
import type { SensorGroup } from './sensor-group.ts';

/** Sensors are judged over hours, so not at every decision. Nothing is known of a longer gap. */
const ASSESS_EVERY_MS = 30 * SECOND_MS;
const MAX_ASSESSED_HOURS = 1;

export interface InputParts {
  options: RoomOptions;
  calendar: Calendar;
  indoor: SensorGroup;
  outdoor: SensorGroup;
  outputs: Outputs;
  context: RoomContext;
}

/** Gathers everything that the law needs to know about the present. */
export class Inputs {
  private readonly timetable: Timetable;
  private readonly quietTimes: Timetable | undefined;
  private stray: { sinceMs: number; heatedMs: number } | undefined;
  private assessedAtMs: number;

  constructor(private readonly parts: InputParts) {
    const { calendar, options, context } = parts;
    this.assessedAtMs = context.clock.monotonicMs();
    this.timetable = new Timetable(calendar, context.zone);
    this.quietTimes = options.quiet && new Timetable({ schedule: options.quiet }, context.zone);
  }

  read(
    { override, opening, alarms, isQuiet, isLocked = false }: RoomObjectState,
    isFanOn = false,
  ): Conditions {
    const { options, indoor, outdoor, outputs, context } = this.parts;
    const { clock, zone, building } = context;
    const { windows, heater, fan, plant } = outputs;
    const nowMs = clock.monotonicMs();
    const wallMs = clock.wallMs();
    const air = indoor.read();
    const conditions: Conditions = {
      nowMs,
      minuteOfDay: zone.minuteOfDay(wallMs),
      use: this.timetable.useAt(wallMs, building.awayUntilWallMs),
      co2Ppm: air.co2,
      co2AtMs: indoor.latest.co2AtMs,
      isCo2Flat: indoor.isCo2Flat,
      temperatureC: air.temperature,
      temperatureAtMs: indoor.latest.temperatureAtMs,
      humidityPercent: air.humidity,
      outdoor: outdoor.read(),
      isStarting: indoor.isStarting,
      areReadingsDue: indoor.areReadingsDue,
      hasFault: (windows.fault ?? heater?.fault ?? fan?.fault ?? plant.boiler.fault) !== undefined,
      isHeating: heater?.isOn ?? false,
      heatedMs: outputs.heatSupply.heatedMs,
      dependableHeatShare: plant.heatBudget?.dependableShare,
      hazards: combineHazards(indoor.hazards, outdoor.hazards),
      contact: this.contactAt(nowMs),
      isLocked: isLocked || options.serviceLock,
      isStopping: building.isStopping,
      overrideOpening: override?.opening,
      isQuiet: isQuiet || (this.quietTimes?.isInUse(wallMs) ?? false),
      alarms,
    };
    if (nowMs - this.assessedAtMs >= ASSESS_EVERY_MS) this.assessSensors(conditions, opening, isFanOn);
    return conditions;
  }

  private assessSensors(conditions: Conditions, opening: number, isFanOn: boolean): void {
    const { nowMs, use, isHeating, outdoor, alarms, temperatureC, humidityPercent } = conditions;
    const { options, indoor, outputs } = this.parts;
    indoor.assess({
      hours: Math.min((nowMs - this.assessedAtMs) / HOUR_MS, MAX_ASSESSED_HOURS),
      hasTimetable: options.schedule !== undefined,
      isInUse: use.minutesUntil === 0,
      co2Ppm: conditions.co2Ppm,
      isHeating,
      hasHeatingFailed: alarms.some(
        ({ code }) => code === 'heating-ineffective' || code === 'heating-fault' || code === 'boiler-fault',
      ),
      // Advice on a manual window may not have been taken.
      opening: outputs.windows.panes.length > 0 || indoor.latest.windowOpenAt(nowMs) ? opening : 0,
      isFanOn,
      outdoorC: outdoor.temperature,
      vapourGramsPerM3:
        temperatureC === undefined || humidityPercent === undefined
          ? undefined
          : vapourGramsPerM3(temperatureC, humidityPercent),
      co2LimitPpm: options.comfort.co2Ppm,
    });
    this.assessedAtMs = nowMs;
  }

  private contactAt(nowMs: number): Contact | undefined {
    const { indoor, outputs } = this.parts;
    const level = indoor.latest.windowOpenAt(nowMs);
    const { heatedMs } = outputs.heatSupply;
    this.stray = level && outputs.windows.areShut ? (this.stray ?? { sinceMs: nowMs, heatedMs }) : undefined;
    if (level === undefined) return undefined;
    return {
      isOpen: level > 0,
      strayMs: this.stray && nowMs - this.stray.sinceMs,
      strayHeatedMs: this.stray ? heatedMs - this.stray.heatedMs : 0,
    };
  }
}

/** Saturated air holds 17.3 g/m³ at 20 °C, and about 6 % more for each kelvin. */
function vapourGramsPerM3(temperatureC: number, humidityPercent: number): number {
  return (humidityPercent / 100) * 17.3 * 1.06 ** (temperatureC - 20);
}
