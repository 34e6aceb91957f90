import type { Heater } from '../actuators/heater.ts';
import type { Window } from '../actuators/window.ts';
import { messageOf } from '../common/errors.ts';
import type { RoomOptions } from '../config/site.ts';
import type { Conditions, Settings } from '../control/conditions.ts';
import { type Decision, initialMemory } from '../control/law.ts';
import { Timetable } from '../control/timetable.ts';
import type { Sample } from '../drivers/sample.ts';
import type { StateObject } from '../store/state-objects.ts';
import { alarmsOf, areSameAlarms, logAlarmChanges } from './alarms.ts';
import { combineHazards } from './hazard-watch.ts';
import { buildHeater, buildWindow } from './outputs.ts';
import { type Reading, readingLifeCycle } from './reading-net.ts';
import { type Override, type RoomEvent, type RoomObjectState, roomClass } from './room-class.ts';
import type { Change, RoomCycle, RoomState } from './room-state.ts';
import { Station } from './station.ts';
import type { Surroundings } from './surroundings.ts';

const MOST_CHANGES_PER_CYCLE = 50;

export interface RoomParts {
  name: string;
  options: RoomOptions;
  outdoor: Station;
  surroundings: Surroundings;
  onState(room: string, state: RoomState): void;
}

/** Joins one room's sensors, state object and actuators through the reading net. */
export class Room {
  /** Absent until the first decision. */
  state: RoomState | undefined;
  readonly window: Window | undefined;
  readonly heater: Heater | undefined;
  private readonly station: Station;
  private readonly object: StateObject<RoomObjectState, RoomEvent>;
  private readonly settings: Settings;
  private readonly timetable: Timetable;
  private decision: Decision;
  private recorded: Decision;
  private decidedOverride: Override | null = null;
  private changes: Change[] = [];

  constructor(private readonly parts: RoomParts) {
    const { name, options, surroundings } = parts;
    this.window = buildWindow(name, options, surroundings);
    this.heater = buildHeater(name, options, surroundings);
    this.timetable = new Timetable(options.schedule, surroundings.zone);
    this.settings = {
      comfort: options.comfort,
      frostC: surroundings.safety.frostC,
      serviceLock: options.serviceLock,
      window: options.window,
      hasHeating: options.heating !== undefined,
    };
    this.object = surroundings.objects.open(roomClass, name, () => {
      if (this.object.state.override !== this.decidedOverride) this.decideNow();
    });
    const { opening, mode, override } = this.object.state;
    this.decision = {
      window: opening,
      heating: 0,
      mode,
      reason: '',
      memory: initialMemory(override ? 0 : opening),
    };
    this.recorded = this.decision;
    const decideNow = (): void => this.decideNow();
    this.station = new Station(name, options.sensors, surroundings, {
      onHazardChange: decideNow,
      onSignificantAir: decideNow,
    });
  }

  start(): void {
    this.decideNow();
    this.station.start();
  }

  /** Leaves every relay off. */
  stop(): void {
    this.station.stop();
    this.window?.stop();
    this.heater?.stop();
  }

  override(opening: number, durationMs: number): void {
    const untilWallMs = Math.round(this.parts.surroundings.clock.wallMs() + durationMs);
    this.object.send({ type: 'override', override: { opening, untilWallMs }, durationMs });
  }

  release(): void {
    this.object.send({ type: 'release' });
  }

  /** Decides between cycles. The next cycle's record lists it if an output changed. */
  decideNow(): void {
    const before = this.state;
    const path = this.decide(this.decision);
    const { state } = this;
    if (!path || !state || !before || (state.window === before.window && state.heating === before.heating))
      return;
    const { wallMs, window, heating, reason } = state;
    if (this.changes.push({ wallMs, window, heating, reason, path }) > MOST_CHANGES_PER_CYCLE)
      this.changes.shift();
  }

  runCycle(): RoomCycle | undefined {
    this.station.checkForSilence();
    const path = this.decide(this.recorded);
    const { state, changes } = this;
    if (!path || !state) return undefined;
    this.changes = [];
    this.recorded = this.decision;
    return { room: this.parts.name, state, path, changes };
  }

  /** Returns the transitions fired. A failure stays in this room, whose motor still stops on its own timer. */
  private decide(recorded: Decision): string[] | undefined {
    const { settings, window, heater, decision } = this;
    try {
      const air = this.station.read();
      const store = (reading: Reading): void => this.store(reading, air);
      const conditions = this.conditionsIn(air);
      return readingLifeCycle.run({
        settings,
        conditions,
        window,
        heater,
        decision,
        last: decision,
        recorded,
        store,
      });
    } catch (error) {
      this.parts.surroundings.log.warn(`${this.parts.name}: a decision failed: ${messageOf(error)}`);
      return undefined;
    }
  }

  private conditionsIn(air: Sample): Conditions {
    const { outdoor, surroundings } = this.parts;
    this.decidedOverride = this.object.state.override;
    return {
      nowMs: surroundings.clock.monotonicMs(),
      co2Ppm: air.co2,
      temperatureC: air.temperature,
      outdoorC: outdoor.read().temperature,
      isStarting: this.station.isStarting,
      minutesUntilUse: this.timetable.minutesUntilUse(surroundings.clock.wallMs()),
      hazards: combineHazards(this.station.hazards, outdoor.hazards),
      overrideOpening: this.decidedOverride?.opening,
    };
  }

  private store(reading: Reading, air: Sample): void {
    const { name, outdoor, surroundings, onState } = this.parts;
    const { mode, reason, heating } = reading.decision;
    const saved = this.object.state;
    const opening = reading.decision.window ?? this.state?.window ?? saved.opening;
    const alarms = alarmsOf(reading, surroundings.store.fault);
    this.station.addAlarms(alarms);
    outdoor.addAlarms(alarms);

    const alarmsBefore = this.state?.alarms ?? [];
    this.decision = reading.decision;
    this.state = {
      wallMs: surroundings.clock.wallMs(),
      co2: air.co2 ?? null,
      temperature: air.temperature ?? null,
      humidity: air.humidity ?? null,
      window: this.window ? opening : null,
      heating: this.heater ? heating : null,
      mode,
      reason,
      alarms,
      overrideUntilWallMs: saved.override?.untilWallMs ?? null,
    };
    if (!areSameAlarms(alarms, alarmsBefore)) logAlarmChanges(surroundings.log, name, alarmsBefore, alarms);
    if (mode !== saved.mode || opening !== saved.opening || !areSameAlarms(alarms, saved.alarms)) {
      this.object.send({ type: 'decided', outcome: { mode, alarms, opening } });
    }
    onState(name, this.state);
  }
}
