import { filter, map, merge, Observable } from 'rxjs';
import * as v from 'valibot';
import { type LevelOutput, virtualLevel } from '../actuators/level-output.ts';
import type { OutputOptions } from '../actuators/options.ts';
import { type Relay, virtualRelay } from '../actuators/relay.ts';
import type { AirUnitRole, RelayName, Role } from '../actuators/roles.ts';
import { type AirSupply, airSuppliesOf } from '../config/air-unit-options.ts';
import { calendarOf, type Site } from '../config/site.ts';
import type { Occurrences } from '../control/calendar-options.ts';
import type { Knowledge } from '../control/learning/knowledge.ts';
import { Sky } from '../control/sky.ts';
import { Timetable } from '../control/timetable.ts';
import { adjust } from '../drivers/adjust.ts';
import { emulatedPorts } from '../drivers/emulated-ports.ts';
import { read as mhz19 } from '../drivers/mhz19/driver.ts';
import { Mhz19Emulator } from '../drivers/mhz19/emulator.ts';
import type { SensorOptions } from '../drivers/options.ts';
import type { OnFault, Sample } from '../drivers/sample.ts';
import { read as scd4x } from '../drivers/scd4x/driver.ts';
import { Scd4xEmulator } from '../drivers/scd4x/emulator.ts';
import { scd4xOptions } from '../drivers/scd4x/options.ts';
import { isDeclared, mayGive } from '../drivers/sources.ts';
import type { Devices } from '../room/devices.ts';
import { type Clock, DAY_MS, every, SECOND_MS } from '../time/clock.ts';
import { Zone } from '../time/zone.ts';
import { learnedDesign, typicalDesign } from './room-design.ts';
import { MAX_STEP_SECONDS } from './room-model.ts';
import { SimulatedRoom } from './simulated-room.ts';
import type { SiteWeather, WeatherYear } from './weather.ts';

/** This is quicker than the real chip's five seconds, so that a short test run gets a reading. */
const MEASUREMENT_PERIOD_MS = 200;
/** A room limits its opening if one of these is wired and never heard. */
const WEATHER_INPUTS = ['wind', 'rain', 'windAlarm'] as const;

/** A site's rooms as models. Each indoor sensor is a real driver on an emulated chip that breathes their air. */
export class Building implements Devices {
  readonly rooms = new Map<string, SimulatedRoom>();
  private readonly zone: Zone;
  private readonly sky: Sky;
  /** It turns wall time into the time that the weather's sun keeps, so that the sun and the sky agree. */
  private readonly sunOffsetMs: number;
  private readonly timetables: Timetable[] = [];
  private supplies = new Map<string, AirSupply>();
  /** The rooms step together, so they all ask for the weather of one moment. */
  private latest: { wallMs: number; weather: SiteWeather } | undefined;

  constructor(
    private site: Site,
    private readonly weatherYear: WeatherYear,
    private readonly clock: Clock,
    /** Rooms to model as they have learned themselves to be. */
    knowledge?: ReadonlyMap<string, Knowledge>,
  ) {
    this.zone = new Zone(site.timezone);
    this.sky = new Sky(site.location, this.zone);
    this.sunOffsetMs =
      site.location && weatherYear.hasSolarTime
        ? (site.location.longitude / 360) * DAY_MS
        : this.zone.standardOffsetMs(clock.wallMs());
    this.extendTo(site, knowledge);
  }

  /** People come and go by these events too. */
  follow(occurrences: Occurrences): void {
    for (const timetable of this.timetables) timetable.follow(occurrences);
  }

  /** Adds the rooms that it lacks. A room does not change because its description does. */
  extendTo(site: Site, knowledge: ReadonlyMap<string, Knowledge> = new Map()): void {
    const { weatherAt, sky, zone, clock } = this;
    this.site = site;
    this.supplies = airSuppliesOf(site.airUnits);
    for (const [name, options] of Object.entries(site.rooms)) {
      if (this.rooms.has(name)) continue;
      const learned = knowledge.get(name);
      const design = learned ? learnedDesign(options, learned) : typicalDesign(options);
      const timetable = new Timetable(calendarOf(site, name), this.zone);
      this.timetables.push(timetable);
      this.rooms.set(name, new SimulatedRoom({ options, design, timetable, weatherAt, sky, zone, clock }));
    }
  }

  room(name: string): SimulatedRoom {
    const room = this.rooms.get(name);
    if (!room) throw new Error(`The building has no room ${name}`);
    return room;
  }

  weather(): SiteWeather {
    return this.weatherAt(this.clock.wallMs());
  }

  readonly weatherAt = (wallMs: number): Readonly<SiteWeather> => {
    if (this.latest?.wallMs !== wallMs)
      this.latest = {
        wallMs,
        weather: this.weatherYear.at(this.zone.localMs(wallMs), wallMs + this.sunOffsetMs),
      };
    return this.latest.weather;
  };

  relay(room: string, name: RelayName, options: OutputOptions): Relay {
    return this.room(room).relay(name, options);
  }

  level(room: string, role: Role, options: OutputOptions): LevelOutput {
    return this.room(room).level(role, options);
  }

  boilerRelay(): Relay {
    return virtualRelay();
  }

  airUnitRelay(unit: string, role: AirUnitRole): Relay {
    return virtualRelay((on) => this.setAirUnit(unit, role, Number(on)));
  }

  airUnitLevel(unit: string): LevelOutput {
    return virtualLevel((speed) => this.setAirUnit(unit, 'airUnit', speed));
  }

  private setAirUnit(unit: string, role: AirUnitRole, level: number): void {
    for (const room of this.site.airUnits?.[unit]?.rooms ?? [])
      this.room(room).setAirUnit(role, level, this.supplies.get(room));
  }

  sensor(roomName: string | undefined, options: SensorOptions, onFault: OnFault): Observable<Sample> {
    const samples = this.emulate(roomName, options, onFault);
    // A real sensor's offsets and `ignore` make up for faults that its stand-in does not have.
    if (options.driver !== 'simulated' || !(options.offsets || options.ignore)) return samples;
    return samples.pipe(
      map((sample) => adjust(sample, options)),
      filter((sample) => sample !== undefined),
    );
  }

  private emulate(
    roomName: string | undefined,
    options: SensorOptions,
    onFault: OnFault,
  ): Observable<Sample> {
    // Polling faster would only slow the run, as the model is smooth.
    const intervalSeconds = Math.min(this.site.cycleSeconds, MAX_STEP_SECONDS, options.staleSeconds / 2);
    const weather = this.weatherStation(intervalSeconds, options);
    const input = WEATHER_INPUTS.find((quantity) => isDeclared(options, quantity));
    // A pin tells the room one thing, and no more.
    if (input && options.driver === 'gpio')
      return weather.pipe(map((sample) => ({ [input]: sample[input] })));
    if (roomName === undefined) return weather;
    const air = this.chipIn(this.room(roomName), options, intervalSeconds, onFault);
    return input ? merge(air, weather.pipe(map((sample) => ({ ...sample, temperature: undefined })))) : air;
  }

  private chipIn(
    room: SimulatedRoom,
    options: SensorOptions,
    intervalSeconds: number,
    onFault: OnFault,
  ): Observable<Sample> {
    const { clock } = this;
    if (options.driver === 'mhz19') {
      // Warm-up is waited out by the sensor bank, which simulated chips do not go through.
      const chip = new Mhz19Emulator(() => room.air(), clock, { warmUpMs: 0 });
      return mhz19({ ...options, intervalSeconds }, { clock, ports: emulatedPorts(chip), onFault });
    }
    const chip = new Scd4xEmulator(() => room.air(), clock, { measurementPeriodMs: MEASUREMENT_PERIOD_MS });
    const chipOptions = { ...v.parse(scd4xOptions, { driver: 'scd4x' }), intervalSeconds };
    return scd4x(chipOptions, { clock, ports: emulatedPorts(chip), onFault });
  }

  private weatherStation(intervalSeconds: number, options: SensorOptions): Observable<Sample> {
    const hasWindAlarm = isDeclared(options, 'windAlarm');
    const hasVane = mayGive(options, 'windDirection') !== false;
    const hasSun = mayGive(options, 'sun') !== false;
    return new Observable((subscriber) => {
      const report = (): void => {
        const { temperatureC, windMetresPerSecond, windFromDegrees, sunWattsPerM2, isRaining } =
          this.weather();
        const isGale = windMetresPerSecond > this.site.safety.windMetresPerSecond;
        const windAlarm = hasWindAlarm ? Number(isGale) : undefined;
        subscriber.next({
          temperature: temperatureC,
          wind: windMetresPerSecond,
          windDirection: hasVane ? windFromDegrees : undefined,
          sun: hasSun ? sunWattsPerM2 : undefined,
          rain: Number(isRaining),
          windAlarm,
        });
      };
      report();
      const timer = every(this.clock, intervalSeconds * SECOND_MS, report);
      return () => timer.cancel();
    });
  }
}
