import type { RoomOptions } from '../config/site.ts';
import type { Calendar } from '../control/calendar-options.ts';
import {
  type Conditions,
  type Contact,
  type Hazards,
  isHeldByWind,
  type PaneSettings,
  type RoomSettings,
  type UsePeriod,
} from '../control/conditions.ts';
import type { Decision } from '../control/law.ts';
import type { Preferences } from '../control/preferences.ts';
import { SIGN_HOLD_MS } from '../control/presence.ts';
import { isAlwaysInUse, Timetable } from '../control/timetable.ts';
import type { Alarm } from '../language/codes.ts';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';
import { combineHazards } from './hazard-watch.ts';
import { RoomLimits } from './limits.ts';
import type { Outputs } from './outputs.ts';
import type { Asked, Overrides } from './overrides.ts';
import type { RoomObjectState } from './room-class.ts';
import type { SensorGroup } from './sensor-group.ts';
import { heatingTo } from './settings.ts';

/** Sensors are judged over hours, so not at every decision. Nothing is known of a longer gap. */
const ASSESS_EVERY_MS = 30 * SECOND_MS;
const MAX_ASSESSED_HOURS = 1;

type Deadlines = Pick<Overrides, 'awayUntilWallMs' | 'presenceUntilWallMs'>;

export interface InputParts {
  options: RoomOptions;
  panes: readonly PaneSettings[] | undefined;
  calendar: Calendar;
  indoor: SensorGroup;
  outdoor: SensorGroup;
  outputs: Outputs;
  context: RoomContext;
}

/** Gathers everything that the law needs to know about the present. */
export class Inputs {
  readonly limits: RoomLimits;
  private readonly timetable: Timetable;
  /** A room with no schedule may be lived in, so a calendar closes it only while it seems empty. */
  private readonly whileOccupied: Timetable | undefined;
  private readonly quietTimes: Timetable | undefined;
  private stray: { sinceMs: number; heatedMs: number } | undefined;
  private assessedAtMs: number;

  constructor(private readonly parts: InputParts) {
    const { calendar, options, context } = parts;
    this.assessedAtMs = context.clock.monotonicMs();
    this.timetable = new Timetable(calendar, context.zone);
    const isClosable = !calendar.schedule && !isAlwaysInUse(calendar);
    this.whileOccupied = isClosable ? new Timetable({}, context.zone) : undefined;
    this.limits = new RoomLimits(options.comfort, this.timetable, context);
    this.quietTimes = options.quiet && new Timetable({ schedule: options.quiet }, context.zone);
  }

  get calendarWarnings(): readonly Alarm[] {
    return this.parts.context.building.calendars.warningsFor(this.parts.calendar.links);
  }

  read(asked: Asked, preferences: Preferences | null, last: Decision, deadlines: Deadlines): Conditions {
    const { override, opening, alarms, heatToC, isQuiet, isLocked = false } = asked;
    const { options, indoor, outdoor, outputs, context } = this.parts;
    const { clock, zone, sky, building } = context;
    const { windows, heater, fan, plant } = outputs;
    const nowMs = clock.monotonicMs();
    const wallMs = clock.wallMs();
    const air = indoor.read();
    const weather = outdoor.read();
    this.timetable.follow(building.calendars.occurrences);
    const use = this.useAt(wallMs, asked, deadlines, () => this.seemsEmpty(air.co2, last));
    const stagedUse = this.limits.update(wallMs, use, weather.temperature, preferences?.heatOffsetK ?? 0);
    const conditions: Conditions = {
      nowMs,
      wallMs,
      minuteOfDay: zone.minuteOfDay(wallMs),
      // A temperature that someone has asked for holds, whatever is to come.
      use: heatToC ? use : stagedUse,
      co2Ppm: air.co2,
      co2AtMs: indoor.latest.co2AtMs,
      isCo2Flat: indoor.isCo2Flat,
      temperatureC: air.temperature,
      temperatureAtMs: indoor.latest.temperatureAtMs,
      doubtedCo2: air.co2 === undefined ? indoor.doubted('co2') : undefined,
      doubtedTemperature: air.temperature === undefined ? indoor.doubted('temperature') : undefined,
      humidityPercent: air.humidity,
      outdoor: weather,
      forecast: building.forecast.at(wallMs, weather.temperature),
      sky,
      isStarting: indoor.isStarting,
      areReadingsDue: indoor.areReadingsDue,
      hasFault:
        (windows.fault ?? heater?.fault ?? fan?.fault ?? plant.boiler.fault ?? plant.airUnit?.fault) !==
        undefined,
      isHeating: heater?.isOn === true && !heater.isExercising,
      heatedMs: outputs.heatSupply.heatedMs,
      dependableHeatShare: plant.heatBudget?.dependableShare,
      hazards: this.withOwnWind(combineHazards(indoor.hazards, outdoor.hazards)),
      contact: this.contactAt(nowMs),
      isLocked: isLocked || options.serviceLock,
      isStopping: building.isStopping,
      overrideOpening: override?.opening,
      overrideShade: asked.shade ?? undefined,
      isBoosted: asked.isBoosted,
      byBms: asked.byBms,
      airUnit: plant.airUnit?.status(),
      isQuiet: isQuiet || (this.quietTimes?.isInUse(wallMs) ?? false),
      alarms,
    };
    if (nowMs - this.assessedAtMs >= ASSESS_EVERY_MS)
      this.assessSensors(conditions, opening, last.fan > 0 || (conditions.airUnit?.speed ?? 0) > 0);
    return conditions;
  }

  /** Gives the settings that go with the conditions last read. Most rooms' never change, and need no new object. */
  settingsNow(own: RoomSettings, { heatToC, byBms }: Asked, preferences: Preferences | null): RoomSettings {
    const { comfort } = this.limits;
    const draughtFactor = preferences?.draughtFactor ?? 1;
    // While a calendar is in trouble, people may well have booked hours that the room knows nothing of.
    const airsAfterHours = own.airsAfterHours || this.calendarWarnings.length > 0;
    const isOwn = comfort === own.comfort && draughtFactor === 1 && airsAfterHours === own.airsAfterHours;
    const settings = isOwn ? own : { ...own, comfort, draughtFactor, airsAfterHours };
    if (!heatToC) return settings;
    const coldLimitC = byBms?.heatToC === undefined ? heatToC : Math.max(heatToC, comfort.heatToC);
    return { ...heatingTo(settings, heatToC), coldLimitC };
  }

  /** Gives the timetable's next period of use, as changed by word that people are away, absent or present. */
  private useAt(
    wallMs: number,
    { presence }: RoomObjectState,
    { awayUntilWallMs = 0, presenceUntilWallMs = 0 }: Deadlines,
    seemsEmpty: () => boolean,
  ): UsePeriod {
    const backWallMs = Math.max(
      awayUntilWallMs,
      this.parts.context.building.awayUntilWallMs ?? 0,
      presence === false ? presenceUntilWallMs : 0,
    );
    const timetable = this.whileOccupied && !seemsEmpty() ? this.whileOccupied : this.timetable;
    const use = timetable.useAt(wallMs, backWallMs > wallMs && seemsEmpty() ? backWallMs : undefined);
    if (presence !== true) return use;
    const stayMinutes = Math.max(0, presenceUntilWallMs - wallMs) / MINUTE_MS;
    // A stay that reaches the next period of use is one with it.
    const joinedMinutes = stayMinutes >= use.minutesUntil ? use.minutesUntil + use.minutesLong : 0;
    return { minutesUntil: 0, minutesLong: Math.max(stayMinutes, joinedMinutes) };
  }

  /**
   * Whoever says that a room is away or closed may be wrong, so that counts only while its CO2 agrees. A sensor that is only
   * in doubt agrees: it lies still, as one in an empty room does, and is believed again once people move it.
   */
  private seemsEmpty(co2Ppm: number | undefined, { memory }: Decision): boolean {
    const { indoor, context } = this.parts;
    if (co2Ppm === undefined) return !indoor.areReadingsDue || indoor.doubted('co2') !== undefined;
    return context.clock.monotonicMs() - memory.needs.presence.seenAtMs >= SIGN_HOLD_MS;
  }

  /** To the room it is too windy once every window is held, each by its own limit. */
  private withOwnWind(hazards: Hazards): Hazards {
    const wind = this.parts.panes?.every((pane) => isHeldByWind(pane, hazards)) ?? hazards.wind;
    return wind === hazards.wind ? hazards : { ...hazards, wind };
  }

  private assessSensors(conditions: Conditions, opening: number, isFanOn: boolean): void {
    const { nowMs, use, isHeating, outdoor, alarms, temperatureC, humidityPercent } = conditions;
    const { options, indoor, outputs, context } = this.parts;
    const { isOpenLoop = false } = context.devices;
    // Advice on a manual window may not have been taken.
    const isAsTold = !isOpenLoop && (outputs.windows.panes.length > 0 || indoor.latest.windowOpenAt(nowMs));
    indoor.assess({
      hours: Math.min((nowMs - this.assessedAtMs) / HOUR_MS, MAX_ASSESSED_HOURS),
      hasTimetable: options.schedule !== undefined,
      isInUse: use.minutesUntil === 0,
      co2Ppm: conditions.co2Ppm,
      isHeating: isHeating && !isOpenLoop,
      hasHeatingFailed: alarms.some(
        ({ code }) => code === 'heating-ineffective' || code === 'heating-fault' || code === 'boiler-fault',
      ),
      opening: isAsTold ? opening : 0,
      isFanOn,
      outdoorC: outdoor.temperature,
      vapourGramsPerM3:
        temperatureC === undefined || humidityPercent === undefined
          ? undefined
          : vapourGramsPerM3(temperatureC, humidityPercent),
      co2LimitPpm: this.limits.comfort.co2Ppm,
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
