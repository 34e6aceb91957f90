import { messageOf } from '../common/errors.ts';
import type { RoomOptions } from '../config/site.ts';
import type { Calendar } from '../control/calendar-options.ts';
import type { Settings } from '../control/conditions.ts';
import { type Decision, initialMemory } from '../control/law.ts';
import { type Knowledge, type Learned, summarise } from '../control/learning/knowledge.ts';
import type { StateObject } from '../store/state-objects.ts';
import { alarmsOf, areSameAlarms, logAlarmChanges } from './alarms.ts';
import { Inputs } from './inputs.ts';
import { buildOutputs, type Outputs } from './outputs.ts';
import { type Reading, readingLifeCycle } from './reading-net.ts';
import { type RoomEvent, type RoomObjectState, roomClass } from './room-class.ts';
import type { Change, RoomCycle, RoomState } from './room-state.ts';
import { SavedKnowledge } from './saved-knowledge.ts';
import { settingsOf } from './settings.ts';
import { Station } from './station.ts';
import type { Surroundings } from './surroundings.ts';

const MOST_CHANGES_PER_CYCLE = 50;

export interface RoomParts {
  name: string;
  options: RoomOptions;
  calendar: Calendar;
  outdoor: Station;
  surroundings: Surroundings;
  onState(room: string, state: RoomState): void;
}

/** Joins one room's sensors, state object and actuators through the reading net. */
export class Room {
  /** Absent until the first decision. */
  state: RoomState | undefined;
  private readonly settings: Settings;
  private readonly outputs: Outputs;
  private readonly station: Station;
  private readonly inputs: Inputs;
  private readonly object: StateObject<RoomObjectState, RoomEvent>;
  private readonly savedKnowledge: SavedKnowledge;
  private decision: Decision;
  private recorded: Decision;
  /** The object's state as the last decision saw it. */
  private decidedOn: RoomObjectState;
  private changes: Change[] = [];

  constructor(private readonly parts: RoomParts) {
    const { name, options, surroundings } = parts;
    const decideNow = (): void => this.decideNow();
    this.settings = settingsOf(options, surroundings.safety);
    this.outputs = buildOutputs(name, options, surroundings);
    this.station = new Station({
      room: { name, empties: options.schedule !== undefined },
      sensors: options.sensors,
      surroundings,
      onHazardChange: decideNow,
      onSignificantAir: decideNow,
    });
    this.inputs = new Inputs({ ...parts, indoor: this.station, outputs: this.outputs });
    this.object = surroundings.objects.open(roomClass, name, () => {
      const { override, isQuiet } = this.object.state;
      if (override !== this.decidedOn.override || isQuiet !== this.decidedOn.isQuiet) this.decideNow();
    });
    this.savedKnowledge = new SavedKnowledge(name, surroundings.store, surroundings.clock, (knowledge) => {
      this.decision = { ...this.decision, memory: initialMemory(this.decision.window ?? 0, knowledge) };
    });

    this.decidedOn = this.object.state;
    const { opening, mode, override } = this.decidedOn;
    const memory = initialMemory(override ? 0 : opening, this.savedKnowledge.load());
    this.decision = { window: opening, fan: 0, heating: 0, mode, reason: '', memory };
    this.recorded = this.decision;
  }

  get hasWindow(): boolean {
    return this.settings.window !== undefined;
  }

  get learned(): Learned {
    return summarise(this.knowledge, this.settings);
  }

  private get knowledge(): Knowledge {
    return this.decision.memory.observation.knowledge;
  }

  start(): void {
    this.decideNow();
    this.station.start();
  }

  /** Leaves every relay off. */
  stop(): void {
    this.station.stop();
    for (const output of Object.values(this.outputs)) output?.stop();
    this.savedKnowledge.save(this.knowledge);
  }

  override(opening: number, durationMs: number): void {
    const untilWallMs = Math.round(this.parts.surroundings.clock.wallMs() + durationMs);
    this.object.send({ type: 'override', override: { opening, untilWallMs }, durationMs });
  }

  /** With no duration, quiet ends. */
  setQuiet(durationMs: number | undefined): void {
    this.object.send({ type: 'quiet', durationMs });
  }

  release(): void {
    if (this.object.state.isQuiet) this.setQuiet(undefined);
    this.object.send({ type: 'release' });
  }

  /** Decides between cycles. The next cycle's record lists it if an output changed. */
  decideNow(): void {
    const before = this.state;
    const path = this.decide(this.decision);
    if (!path || !this.state || !before) return;
    const { wallMs, window, heating, fan, reason } = this.state;
    if (window === before.window && heating === before.heating && fan === before.fan) return;
    if (this.changes.push({ wallMs, window, heating, fan, reason, path }) > MOST_CHANGES_PER_CYCLE)
      this.changes.shift();
  }

  runCycle(): RoomCycle | undefined {
    this.station.check();
    const path = this.decide(this.recorded);
    const { state, changes } = this;
    if (!path || !state) return undefined;
    this.changes = [];
    this.recorded = this.decision;
    this.savedKnowledge.saveIfDue(this.knowledge);
    return { room: this.parts.name, state, path, changes };
  }

  /** Returns the transitions fired. A failure stays in this room, whose motor still stops on its own timer. */
  private decide(recorded: Decision): string[] | undefined {
    const { settings, outputs, decision, store } = this;
    try {
      this.decidedOn = this.object.state;
      const conditions = this.inputs.read(this.decidedOn);
      return readingLifeCycle.run({
        settings,
        conditions,
        outputs,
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

  private readonly store = (reading: Reading): void => {
    const { name, outdoor, surroundings, onState } = this.parts;
    const { conditions, decision, settings } = reading;
    const { mode, reason, memory } = decision;
    const saved = this.object.state;
    const opening = decision.window ?? this.state?.window ?? saved.opening;
    const alarms = alarmsOf(reading, surroundings);
    this.station.addAlarms(alarms);
    outdoor.addAlarms(alarms);

    const alarmsBefore = this.state?.alarms ?? [];
    this.decision = decision;
    this.state = {
      wallMs: surroundings.clock.wallMs(),
      co2: conditions.co2Ppm ?? null,
      temperature: conditions.temperatureC ?? null,
      humidity: conditions.humidityPercent ?? null,
      window: settings.window ? opening : null,
      heating: settings.hasHeating ? decision.heating : null,
      fan: settings.fan ? decision.fan : null,
      mode,
      reason,
      alarms,
      overrideUntilWallMs: saved.override?.untilWallMs ?? null,
      quiet: conditions.isQuiet,
      advice: settings.window?.isManual
        ? { action: memory.advice.action, followed: memory.advice.followed }
        : null,
    };
    if (!areSameAlarms(alarms, alarmsBefore)) logAlarmChanges(surroundings.log, name, alarmsBefore, alarms);
    if (mode !== saved.mode || opening !== saved.opening || !areSameAlarms(alarms, saved.alarms)) {
      this.object.send({ type: 'decided', outcome: { mode, alarms, opening } });
    }
    onState(name, this.state);
  };
}
