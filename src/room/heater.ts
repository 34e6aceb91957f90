import type { ManualChange } from '../actuators/level-output.ts';
import type { Load } from '../actuators/load.ts';
import { type HeatingOptions, isSimulated, valveOf } from '../actuators/options.ts';
import { type LastSwitch, SlowRelay } from '../actuators/slow-relay.ts';
import { Valve } from '../actuators/valve.ts';
import type { Conditions } from '../control/conditions.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time/clock.ts';
import type { RoomContext } from './context.ts';
import type { HeatSupply } from './heat-supply.ts';
import type { PlantLink } from './plant-link.ts';

/** It is a little under a week, so that a valve which keeps to one hour of the day does not slip to the next day. */
const MAX_IDLE_MS = 7 * DAY_MS - HOUR_MS;
/** A wax head takes about three minutes over its stroke, and a battery valve may be two in hearing. */
const MIN_EXERCISE_MS = 4 * MINUTE_MS;
const MIN_MINUTES_BEFORE_USE = 60;
/** In a room that is always in use, this is the hour when a valve's whirr is least likely to wake someone. */
const EXERCISE_HOUR = 11;

export interface HeaterParts {
  room: string;
  radiators: HeatingOptions[];
  context: RoomContext;
  plant: PlantLink;
  supply: HeatSupply;
  onManualChange(change: ManualChange): void;
}

interface Radiator {
  options: HeatingOptions;
  relay: SlowRelay;
  valve: Valve;
}

/** A room's radiators, which the law sees as one. Each has its own relay, so one that fails leaves the others working. */
export class Heater implements Load {
  private readonly radiators: Radiator[] = [];
  /** These valves are open only so that they do not seize, and the boiler does not hear of them. */
  private exercised: Radiator[] = [];
  private exerciseEndMs = 0;
  private isClosed = false;

  constructor(private readonly parts: HeaterParts) {
    for (const options of parts.radiators) this.radiators.push(this.build(options));
  }

  get fault(): string | undefined {
    const faulty = this.radiators.find(({ relay }) => relay.fault !== undefined);
    return faulty?.options.name ? `${faulty.options.name}: ${faulty.relay.fault}` : faulty?.relay.fault;
  }

  /** The share of its radiators that are switched on. */
  get level(): number {
    return this.shareThat(({ relay }) => relay.isOn);
  }

  get isOn(): boolean {
    return this.radiators.some(({ relay }) => relay.isOn);
  }

  get onMs(): number {
    return Math.max(...this.radiators.map(({ relay }) => relay.onMs));
  }

  get isExercising(): boolean {
    return this.exercised.length > 0;
  }

  get isBatteryLow(): boolean {
    return this.radiators.some(({ relay }) => relay.isBatteryLow);
  }

  /** A normally open valve is meant to heat without the gateway, so no timer would stop it. */
  get lacksOffTimer(): boolean {
    return this.radiators.some(({ relay, options }) => relay.lacksOffTimer && !options.normallyOpen);
  }

  /** Whether any would be on now, if they were driven with this share. */
  wouldBeOn(share: number): boolean {
    return this.radiators.some(({ relay }) => relay.wouldBeOn(share));
  }

  /** Says whether a minimum time keeps them on against a share of 0, or off against a share of 1. */
  isHeldAgainst(share: number): boolean {
    const { isOn } = this;
    return share === Number(!isOn) && this.wouldBeOn(share) === isOn && this.fault === undefined;
  }

  drive(share: number): void {
    for (const { relay } of this.radiators) relay.drive(share);
  }

  /** Drives them as a decision says, and exercises the valves that have long been shut. */
  follow(share: number, conditions: Conditions): void {
    const { hazards, isLocked, isStopping, isStarting, temperatureC, nowMs } = conditions;
    // Fire does not wait for a minimum on time.
    if (hazards.fire) {
      this.stop();
      return;
    }
    const mayExercise = share === 0 && !isLocked && !isStopping && !isStarting;
    if (this.isExercising && (!mayExercise || nowMs >= this.exerciseEndMs)) this.endExercise(share > 0);
    else if (mayExercise && !this.isOn && isGoodTimeToExercise(conditions)) this.startExercise(nowMs);
    for (const radiator of this.radiators) {
      // Until a first temperature comes, a head's own thermostat knows better than the room.
      const isLeftAlone = radiator.relay.isUntold && isStarting && temperatureC === undefined;
      if (!isLeftAlone && !this.exercised.includes(radiator)) radiator.relay.drive(share);
    }
  }

  force(): void {
    this.endExercise(true);
    for (const { relay } of this.radiators) relay.force();
  }

  stop(): void {
    for (const { relay } of this.radiators) relay.stop();
    this.exercised = [];
  }

  async close(): Promise<void> {
    // It counts as off even if it fails to go off, or the boiler would fire for it for ever.
    this.isClosed = true;
    const closings = this.radiators.map(({ relay }) => relay.close());
    this.report();
    await Promise.allSettled(closings);
  }

  /** Call it also after a reload, which may have brought or removed the boiler. */
  report(): void {
    const isHeating = (radiator: Radiator): boolean =>
      radiator.relay.isOn && !this.isClosed && !this.exercised.includes(radiator);
    for (const radiator of this.radiators) radiator.valve.update(isHeating(radiator));
    this.parts.supply.update(
      this.shareThat(isHeating),
      this.shareThat(({ valve }) => valve.isOpen),
    );
  }

  private shareThat(isCounted: (radiator: Radiator) => boolean): number {
    return this.radiators.filter(isCounted).length / this.parts.radiators.length;
  }

  private startExercise(nowMs: number): void {
    if (!this.radiators.some(isDueForExercise) || this.parts.plant.heatBudget?.claimSpare() === false) return;
    const due = this.radiators.filter(isDueForExercise);
    this.exercised = due;
    this.exerciseEndMs = nowMs + Math.max(MIN_EXERCISE_MS, ...due.map(({ valve }) => valve.openMs));
    for (const { relay } of due) relay.force();
  }

  /** A valve whose heat is now wanted stays open, as a stop would cost it a minimum off time. */
  private endExercise(isHeatWanted: boolean): void {
    if (!isHeatWanted) for (const { relay } of this.exercised) relay.stop();
    this.exercised = [];
    this.report();
  }

  private build(options: HeatingOptions): Radiator {
    const { room, context, plant, onManualChange } = this.parts;
    const { devices, clock, store } = context;
    const output = devices.relay(room, 'heat', options);
    const { feedback } = output;
    const report = (): void => this.report();
    const valve = new Valve({ options, feedback, clock, onOpen: report });
    if (feedback) feedback.listener = { onChange: report, onManualChange };
    const relay = new SlowRelay({
      relay: output,
      minOnSeconds: options.minOnSeconds,
      minOffSeconds: options.minOffSeconds,
      clock,
      saved: store.cell<LastSwitch>(options.name ? `heat/${room}/${options.name}` : `heat/${room}`),
      isThermostat: valveOf(options) === 'thermostat',
      onSwitch: report,
      // With no boiler to wait, a valve's slow closing makes up for its slow opening.
      deadMs: () => (plant.boiler.isFitted ? valve.openMs : 0),
    });
    return { options, relay, valve };
  }
}

function isDueForExercise({ options, relay }: Radiator): boolean {
  return relay.idleMs >= MAX_IDLE_MS && relay.fault === undefined && isExercised(options);
}

/** A thermostat head exercises itself, and a heater with a rated power may be electric. */
function isExercised(options: HeatingOptions): boolean {
  const isPlainValve =
    !isSimulated(options) && valveOf(options) !== 'thermostat' && options.powerKw === undefined;
  return options.exercise ?? isPlainValve;
}

function isGoodTimeToExercise({ use, minuteOfDay, isQuiet }: Conditions): boolean {
  if (isQuiet) return false;
  if (use.minutesUntil > 0) return use.minutesUntil > MIN_MINUTES_BEFORE_USE;
  return use.minutesLong * MINUTE_MS > DAY_MS && Math.floor(minuteOfDay / 60) === EXERCISE_HOUR;
}
