import { TARGET_ROLES } from '../actuators/roles.ts';
import { InputError, messageOf } from '../common/errors.ts';
import type { AirSupply } from '../config/air-unit-options.ts';
import { type RoomOptions, windLimitsOf } from '../config/site.ts';
import type { Calendar } from '../control/calendar-options.ts';
import type { RoomSettings } from '../control/conditions.ts';
import type { Decision } from '../control/law.ts';
import { guessesIn, type Knowledge, type Learned, summarise } from '../control/learning/knowledge.ts';
import { initialMemory, withoutRefusedDraught } from '../control/memory.ts';
import type { Comfort } from '../control/options.ts';
import { areSameAlarms } from '../language/codes.ts';
import { alarmsOf, logAlarmChanges } from './alarms.ts';
import type { RoomContext } from './context.ts';
import { Inputs } from './inputs.ts';
import { Jog, type JogRequest, type JogResult, jogRefusal } from './jog.ts';
import { Outputs } from './outputs.ts';
import { Overrides } from './overrides.ts';
import type { PlantClient } from './plant-link.ts';
import { type Reading, readingLifeCycle } from './reading-net.ts';
import type { OutputChange, RoomCycle, RoomState } from './room-state.ts';
import { SavedKnowledge } from './saved-knowledge.ts';
import { SensorGroup } from './sensor-group.ts';
import { settingsOf } from './settings.ts';
import { stateAfter } from './state-after.ts';
import { WallControls } from './wall-controls.ts';

const MAX_CHANGES_PER_CYCLE = 50;

/** All that a reload may change. */
export interface RoomSetUp {
  options: RoomOptions;
  calendar: Calendar;
  outdoor: SensorGroup;
  airSupply?: AirSupply | undefined;
}

/** What a reload does to a room that it keeps. Outputs whose options are as they were run on untouched. */
export interface RoomChange {
  options: RoomOptions;
  rebuildsSensors: boolean;
}

export interface RoomParts {
  name: string;
  context: RoomContext;
  onState(room: string, state: RoomState): void;
  /** It hears that the room's air has changed enough not to wait for the cycle. */
  onNewAir(room: Room): void;
}

/** What follows from a set-up. */
interface RoomComponents extends RoomSetUp {
  settings: RoomSettings;
  /** The settings while the room's air unit cannot run. */
  unsupplied: RoomSettings;
  indoor: SensorGroup;
  inputs: Inputs;
}

/** Joins one room's sensors, state object and actuators through the reading net. */
export class Room {
  /** It is absent until the first decision. */
  state: RoomState | undefined;
  readonly outputs: Outputs;
  readonly overrides: Overrides;
  private components: RoomComponents;
  private readonly savedKnowledge: SavedKnowledge;
  private readonly wallControls: WallControls;
  private decision: Decision;
  private recorded: Decision;
  private changes: OutputChange[] = [];
  private jog: Jog | undefined;
  private isStopped = false;
  private decisionListener: ((path: string[], state: RoomState) => void) | undefined;

  constructor(
    private readonly parts: RoomParts,
    setUp: RoomSetUp,
  ) {
    const { name, context } = parts;
    const plant = context.plant.connect(name, this.asPlantClient());
    this.outputs = new Outputs(name, context, plant, (change) => this.wallControls.follow(change));
    this.components = this.build(setUp, undefined);
    this.overrides = new Overrides(name, context, () => this.decideNow());
    this.wallControls = new WallControls({
      name,
      log: context.log,
      outputs: this.outputs,
      overrides: this.overrides,
      decision: () => this.decision,
      minutes: () => this.components.options.buttonMinutes,
    });
    this.overrides.preferences.onReset = () => {
      this.decision = { ...this.decision, memory: withoutRefusedDraught(this.decision.memory) };
    };
    this.savedKnowledge = new SavedKnowledge(name, context.store, context.clock, (knowledge) => {
      this.decision = { ...this.decision, memory: initialMemory(this.decision.window ?? 0, knowledge) };
    });

    const { opening, mode, override } = this.overrides.state;
    const memory = initialMemory(override ? 0 : opening, this.savedKnowledge.load());
    this.decision = {
      window: opening,
      fan: 0,
      bypass: false,
      shade: 0,
      heating: 0,
      mode,
      reason: {},
      memory,
    };
    this.recorded = this.decision;
  }

  get sensorGroup(): SensorGroup {
    return this.components.indoor;
  }

  get settings(): RoomSettings {
    return this.components.settings;
  }

  /** These are the limits that apply now, short of a temperature that someone has asked for. */
  get comfort(): Comfort {
    return this.components.inputs.limits.comfort;
  }

  get learned(): Learned {
    return summarise(this.knowledge, this.settings);
  }

  /** These learned values are still starting guesses. */
  get guesses(): (keyof Learned)[] {
    return guessesIn(this.knowledge);
  }

  /** The timetable says so, or people have turned up outside it. */
  get isInUse(): boolean {
    const { situation } = this.overrides.preferences;
    return situation?.conditions.use.minutesUntil === 0 || this.decision.memory.needs.hasVisitors;
  }

  private get knowledge(): Knowledge {
    return this.decision.memory.observation.knowledge;
  }

  /** A room is held still under a service lock or the fire input. */
  get isHeldStill(): boolean {
    return this.decision.memory.wasLocked;
  }

  /** Starts the sensors that are not yet running. A large reload puts off some rooms' decisions. */
  start(decidesNow: boolean): void {
    this.overrides.keepLock(this.components.options);
    if (decidesNow) this.decideNow();
    this.sensorGroup.start();
  }

  /** Every local relay is off when this returns. It resolves once remote devices have been told. */
  stop(): Promise<unknown> {
    this.isStopped = true;
    this.jog?.end('Casement stopped');
    this.sensorGroup.stop();
    this.savedKnowledge.save(this.knowledge);
    return this.outputs.close();
  }

  /** Frees the pins and ports that the change does not keep, since another room may be about to take them. */
  releaseDevices({ options, rebuildsSensors }: RoomChange): void {
    this.jog?.end('the site file was reloaded');
    if (rebuildsSensors) this.sensorGroup.stop();
    void this.outputs.close(options);
  }

  /** Builds whatever the set-up has and the room lacks. What the room has learned and is doing carries over. */
  acquireDevices(setUp: RoomSetUp): void {
    this.components = this.build(setUp, this.sensorGroup.isStopped ? undefined : this.sensorGroup);
  }

  /** One listener hears each decision's path, once the room has acted. Returns a function that stops it. */
  onDecision(listener: (path: string[], state: RoomState) => void): () => void {
    this.decisionListener = listener;
    return () => {
      this.decisionListener = undefined;
    };
  }

  setLock(isLocked: boolean): void {
    this.overrides.setLock(isLocked, this.components.options);
  }

  /** A jog runs only under a service lock, so that nothing else moves while someone stands at the window. */
  async runByHand(request: JogRequest, hungUp: AbortSignal): Promise<JogResult> {
    hungUp.throwIfAborted();
    const refusal = jogRefusal(
      this.components.inputs.read(
        this.overrides.state,
        this.overrides.preferences.current,
        this.decision,
        this.overrides,
      ),
    );
    if (refusal) throw new InputError(`Nothing was moved: ${refusal}.`);
    const jog = new Jog(this.outputs, request, this.parts.context.clock);
    this.jog = jog;
    hungUp.addEventListener('abort', () => jog.end());
    return jog.result;
  }

  /** Decides between cycles, and says whether it could. The next cycle's record lists it if an output changed. */
  decideNow(): boolean {
    const before = this.state;
    const path = this.isStopped ? undefined : this.decide(this.decision);
    if (!path || !this.state || !before) return path !== undefined;
    const { state } = this;
    if (TARGET_ROLES.every((role) => state[role] === before[role])) return true;
    const { wallMs, window, heating, fan, shade, reason } = state;
    if (this.changes.push({ wallMs, window, heating, fan, shade, reason, path }) > MAX_CHANGES_PER_CYCLE)
      this.changes.shift();
    return true;
  }

  get hasUnrecordedChanges(): boolean {
    return this.changes.length > 0;
  }

  runCycle(): RoomCycle | undefined {
    this.sensorGroup.check();
    const path = this.decide(this.recorded);
    const { state, changes } = this;
    if (!path || !state) return undefined;
    this.changes = [];
    this.recorded = this.decision;
    this.savedKnowledge.saveIfDue(this.knowledge);
    return { room: this.parts.name, state, path, changes };
  }

  private build(setUp: RoomSetUp, kept: SensorGroup | undefined): RoomComponents {
    const { name, context } = this.parts;
    const { options, calendar, outdoor, airSupply } = setUp;
    this.outputs.build(options);
    const indoor =
      kept ??
      new SensorGroup({
        room: { name, options },
        sensors: options.sensors,
        windLimits: windLimitsOf([options]),
        context,
        onUrgentChange: () => void this.decideNow(),
        onSignificantAir: () => this.parts.onNewAir(this),
        onButton: () => this.wallControls.pressButton(),
      });
    this.outputs.stagger.notBeforeMs = Math.max(indoor.fireHeardByMs, outdoor.fireHeardByMs);
    const unsupplied = settingsOf(options, context.safety);
    const settings = airSupply ? settingsOf(options, context.safety, airSupply) : unsupplied;
    const panes = settings.window?.panes;
    const inputs = new Inputs({ options, panes, calendar, outdoor, indoor, outputs: this.outputs, context });
    return { options, calendar, outdoor, settings, unsupplied, indoor, inputs };
  }

  private asPlantClient(): PlantClient {
    return {
      heaterStatus: () => {
        const { heater, jogged } = this.outputs;
        return {
          isOn: heater?.isOn ?? false,
          hasFault: heater?.fault !== undefined,
          isJogged: heater !== undefined && (jogged === heater || heater.isExercising),
        };
      },
      onAllocationChange: () => void this.decideNow(),
      onLoadShed: () => this.outputs.heater?.stop(),
    };
  }

  /** Returns the transitions fired. A failure stays in this room, whose motor still stops on its own timer. */
  private decide(recorded: Decision): string[] | undefined {
    const { outputs, decision, store } = this;
    const { settings: supplied, unsupplied, inputs } = this.components;
    const { airUnit } = outputs.plant;
    try {
      const asked = this.overrides.take();
      const preferences = this.overrides.preferences.current;
      const conditions = inputs.read(asked, preferences, decision, this.overrides);
      if (outputs.jogged && jogRefusal(conditions)) this.jog?.end(jogRefusal(conditions));
      // This comes before the law, so that nothing there can keep a fire from stopping the unit.
      airUnit?.hold(conditions.hazards.fire || conditions.isLocked, outputs.stagger.notBeforeMs);
      const settings = airUnit?.isAvailable === false ? unsupplied : supplied;
      const path = readingLifeCycle.run({
        settings: inputs.settingsNow(settings, asked, preferences),
        conditions,
        outputs,
        decision,
        last: decision,
        recorded,
        store,
      });
      if (this.state) this.decisionListener?.(path, this.state);
      return path;
    } catch (error) {
      this.parts.context.log.warn(`${this.parts.name}: a decision failed: ${messageOf(error)}`);
      return undefined;
    }
  }

  private readonly store = (reading: Reading): void => {
    const { name, context, onState } = this.parts;
    const { decision } = reading;
    const opening = decision.window ?? this.state?.window ?? this.overrides.state.opening;
    const alarms = alarmsOf(reading, context);
    alarms.push(...this.components.inputs.calendarWarnings);
    this.sensorGroup.addAlarms(alarms);
    this.components.outdoor.addAlarms(alarms);
    if (this.overrides.bms?.warning) alarms.push(this.overrides.bms.warning);

    const alarmsBefore = this.state?.alarms ?? [];
    const outcome = { mode: decision.mode, alarms, opening };
    this.decision = decision;
    this.state = stateAfter(reading, outcome, this.overrides, context.clock.wallMs());
    if (!areSameAlarms(alarms, alarmsBefore)) logAlarmChanges(context.log, name, alarmsBefore, alarms);
    this.overrides.preferences.situation = {
      conditions: reading.conditions,
      comfort: this.comfort,
      mode: decision.mode,
      opening,
    };
    this.overrides.noteOutcome(outcome, reading.conditions.hazards.fire);
    onState(name, this.state);
  };
}
