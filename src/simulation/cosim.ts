import * as v from 'valibot';
import { InputError, messageOf } from '../common/errors.ts';
import { suggest } from '../common/options.ts';
import { fieldsOf } from '../config/problem.ts';
import type { Site } from '../config/site.ts';
import { type Fields, sampleReader } from '../drivers/mqtt/payload.ts';
import { QUANTITIES, type Sample } from '../drivers/sample.ts';
import { forecastHoursFrom } from '../forecast/hours.ts';
import type { AlarmCode } from '../language/codes.ts';
import { reasonText } from '../language/render.ts';
import { DAY_MS, isoTime } from '../time/clock.ts';
import { type FedGateway, openFedGateway } from './fed-gateway.ts';
import { type CalendarReader, openCalendars } from './site-calendars.ts';

const FIELDS = Object.fromEntries(QUANTITIES.map((quantity) => [quantity, quantity])) as Fields;
const readSample = sampleReader(FIELDS);
const MAX_WARNINGS = 20;
/** A run has no known end, so calendars are read for this long at a time. */
const CALENDAR_STRETCH_MS = 100 * DAY_MS;
const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)$/;
const TIME_MESSAGE = '"time" must be ISO 8601 with a zone, such as 2027-01-11T08:00:00Z';

const stepSchema = v.object(
  {
    time: v.pipe(
      v.string(TIME_MESSAGE),
      v.regex(ZONED_TIME, TIME_MESSAGE),
      v.check(
        (time) =>
          Date.parse(time.slice(0, 10)) > 0 &&
          isoTime(Date.parse(time.slice(0, 10))).startsWith(time.slice(0, 10)),
        '"time" is not a day of the calendar',
      ),
      v.transform(Date.parse),
      v.finite(TIME_MESSAGE),
    ),
    outdoor: v.optional(v.unknown()),
    forecast: v.optional(v.unknown()),
    rooms: v.nullish(v.record(v.string(), v.unknown(), '"rooms" must be an object'), {}),
  },
  'it must be a JSON object with a "time"',
);

interface RoomAnswer {
  window: number;
  /** Each window's own position, in a room that names its windows. */
  windows?: Record<string, number>;
  heating: number;
  /** This is the room's own fan, and not its air unit. */
  fan?: number;
  shade?: number;
  mode: string;
  reason: string;
  alarms: AlarmCode[];
}

export interface CosimAnswer {
  time: string;
  rooms: Record<string, RoomAnswer>;
  airUnits?: Record<string, { speed: number; bypass: boolean }>;
}

/** Controls someone else's building model, in lock step and in its time. */
export class Cosim {
  private fed: FedGateway | undefined;

  private calendars: CalendarReader | undefined;
  private calendarsReadUntilMs = 0;
  private badForecasts = 0;
  private readonly unknownKeys = new Set<string>();

  constructor(
    private readonly site: Site,
    private readonly warn: (message: string) => void,
  ) {}

  async step(json: unknown): Promise<CosimAnswer> {
    const parsed = v.safeParse(stepSchema, json);
    if (!parsed.success) throw new InputError(`${parsed.issues[0].message}.`);
    const { time: wallMs, outdoor, forecast, rooms } = parsed.output;
    const stranger = Object.keys(rooms).find((name) => !Object.hasOwn(this.site.rooms, name));
    if (stranger !== undefined) {
      throw new InputError(
        `the site has no room ${JSON.stringify(stranger)}. ${suggest(stranger, Object.keys(this.site.rooms))}`,
      );
    }

    const { gateway, clock, feed, addOutdoorFeed, levelOf } = this.fed ?? (await this.start(wallMs));
    if (wallMs < clock.wallMs())
      throw new InputError(`its time is before the last line's, ${isoTime(clock.wallMs())}.`);
    // The model sees outputs only at its own steps, so timers wait for those: no relay switches unseen.
    clock.stall(wallMs - clock.wallMs());
    if (wallMs >= this.calendarsReadUntilMs) await this.readCalendars(gateway, wallMs);
    if (forecast !== undefined && forecast !== null) this.takeForecast(gateway, forecast);
    for (const [name, values] of [[undefined, outdoor] as const, ...Object.entries(rooms)]) {
      const sample = this.sampleOf(values);
      if (Object.values(sample).every((value) => value === undefined)) continue;
      if (name === undefined) await addOutdoorFeed();
      feed(name, sample);
    }
    gateway.decideOnNewAir();
    for (const [name, values] of Object.entries(rooms)) {
      const { set } = fieldsOf(values);
      if (set === undefined || set === null) continue;
      // A refused command is part of life in the building, so the run goes on.
      await gateway
        .commandFromJson(name, set, 'cosim')
        .catch((error: unknown) => this.warn(`${name}: "set" is refused: ${messageOf(error)}`));
    }
    await clock.advance(0);

    const answer: CosimAnswer = { time: isoTime(wallMs), rooms: {} };
    for (const name of gateway.roomNames) {
      const state = gateway.stateOf(name);
      if (!state) throw new Error(`Room ${name} reached no decision`);
      const { windows, heater, fan } = gateway.room(name).outputs;
      const openings = windows.panes.map(({ options, target }) => [options.name, target]);
      answer.rooms[name] = {
        window: state.window ?? 0,
        ...(this.site.rooms[name]?.windows && { windows: Object.fromEntries(openings) }),
        heating: heater?.level ?? 0,
        ...(fan && { fan: levelOf(name, 'fan') }),
        ...(state.shade === undefined ? {} : { shade: state.shade }),
        mode: state.mode,
        reason: reasonText(state.reason),
        alarms: [...new Set(state.alarms.map(({ code }) => code))],
      };
    }
    const units = [...gateway.plant.airUnits].map(([name, { speed, isBypassed }]) => [
      name,
      { speed, bypass: isBypassed },
    ]);
    if (units.length > 0) answer.airUnits = Object.fromEntries(units);
    return answer;
  }

  private async readCalendars({ building }: FedGateway['gateway'], wallMs: number): Promise<void> {
    this.calendars ??= await openCalendars(this.site, this.warn);
    this.calendarsReadUntilMs = wallMs + CALENDAR_STRETCH_MS;
    building.calendars.occurrences = this.calendars(wallMs, this.calendarsReadUntilMs);
  }

  /** A bad forecast is part of life too, and leaves the last good one standing. */
  private takeForecast({ building }: FedGateway['gateway'], json: unknown): void {
    try {
      building.forecast.set(forecastHoursFrom(json));
    } catch (error) {
      if (++this.badForecasts <= MAX_WARNINGS) this.warn(`"forecast" is ignored: ${messageOf(error)}.`);
    }
  }

  /** A model may send more than we read, but a misspelt key would silently look like a dead sensor. */
  private sampleOf(values: unknown): Sample {
    for (const key of Object.keys(fieldsOf(values))) {
      if (Object.hasOwn(FIELDS, key) || key === 'set') continue;
      if (this.unknownKeys.has(key) || this.unknownKeys.size === MAX_WARNINGS) continue;
      this.unknownKeys.add(key);
      this.warn(`${JSON.stringify(key)} is not read. ${suggest(key, QUANTITIES)}`);
    }
    return readSample(values);
  }

  private async start(wallMs: number): Promise<FedGateway> {
    this.fed = await openFedGateway(this.site, wallMs);
    await this.readCalendars(this.fed.gateway, wallMs);
    this.fed.gateway.start();
    return this.fed;
  }
}
