import { InputError } from '../common/errors.ts';
import type { Conditions, RoomSettings } from '../control/conditions.ts';
import { guessesIn, type Learned, summarise } from '../control/learning/knowledge.ts';
import type { Comfort } from '../control/options.ts';
import {
  buildComponents,
  type LastingParts,
  type RoomChange,
  type RoomComponents,
  type RoomSetUp,
} from './components.ts';
import type { RoomContext } from './context.ts';
import { Decider, type DecisionListener } from './decider.ts';
import { Jog, type JogRequest, type JogResult, jogRefusal } from './jog.ts';
import { Outputs } from './outputs.ts';
import { Overrides } from './overrides.ts';
import type { PlantClient } from './plant-link.ts';
import type { RoomCycle, RoomState } from './room-state.ts';
import type { SensorGroup } from './sensor-group.ts';
import { WallControls } from './wall-controls.ts';

export interface RoomParts {
  name: string;
  context: RoomContext;
  onState(room: string, state: RoomState): void;
  /** It hears that the room's air has changed enough not to wait for the cycle. */
  onNewAir(room: Room): void;
}

/** Joins one room's sensors, state object and actuators, and is all that the gateway knows of them. */
export class Room {
  readonly outputs: Outputs;
  readonly overrides: Overrides;
  private readonly lasting: LastingParts;
  private readonly decider: Decider;
  private readonly wallControls: WallControls;
  private jog: Jog | undefined;
  private isStopped = false;

  constructor({ name, context, onState, onNewAir }: RoomParts, setUp: RoomSetUp) {
    const plant = context.plant.connect(name, this.asPlantClient());
    const outputs = new Outputs(name, context, plant, (change) => this.wallControls.follow(change));
    this.outputs = outputs;
    this.lasting = {
      name,
      context,
      outputs,
      onUrgentChange: () => void this.decideNow(),
      onSignificantAir: () => onNewAir(this),
      onButton: () => this.wallControls.pressButton(),
    };
    const components = buildComponents(this.lasting, setUp);
    const overrides = new Overrides(name, context, () => this.decideNow());
    this.overrides = overrides;
    const onConditions = (conditions: Conditions): void => this.endRefusedJog(conditions);
    this.decider = new Decider({ name, context, outputs, overrides, onConditions, onState }, components);
    this.wallControls = new WallControls({
      name,
      log: context.log,
      outputs,
      overrides,
      decision: () => this.decider.decision,
      minutes: () => this.components.options.buttonMinutes,
    });
  }

  /** It is absent until the first decision. */
  get state(): RoomState | undefined {
    return this.decider.state;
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
    return summarise(this.decider.knowledge, this.settings);
  }

  /** These learned values are still starting guesses. */
  get guesses(): (keyof Learned)[] {
    return guessesIn(this.decider.knowledge);
  }

  /** The timetable says so, or people have turned up outside it. */
  get isInUse(): boolean {
    const { situation } = this.overrides.preferences;
    return situation?.conditions.use.minutesUntil === 0 || this.decider.decision.memory.needs.hasVisitors;
  }

  /** A room is held still under a service lock or the fire input. */
  get isHeldStill(): boolean {
    return this.decider.decision.memory.wasLocked;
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
    this.decider.saveKnowledge();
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
    const kept = this.sensorGroup.isStopped ? undefined : this.sensorGroup;
    this.decider.components = buildComponents(this.lasting, setUp, kept);
  }

  /** One listener hears each decision's path, once the room has acted. Returns a function that stops it. */
  onDecision(listener: DecisionListener): () => void {
    this.decider.listener = listener;
    return () => {
      this.decider.listener = undefined;
    };
  }

  setLock(isLocked: boolean): void {
    this.overrides.setLock(isLocked, this.components.options);
  }

  /** A jog runs only under a service lock, so that nothing else moves while someone stands at the window. */
  async runByHand(request: JogRequest, hungUp: AbortSignal): Promise<JogResult> {
    hungUp.throwIfAborted();
    const { overrides, components, decider } = this;
    const refusal = jogRefusal(
      components.inputs.read(overrides.state, overrides.preferences.current, decider.decision, overrides),
    );
    if (refusal) throw new InputError(`Nothing was moved: ${refusal}.`);
    const jog = new Jog(this.outputs, request, this.lasting.context.clock);
    this.jog = jog;
    hungUp.addEventListener('abort', () => jog.end());
    return jog.result;
  }

  /** Decides between cycles, and says whether it could. */
  decideNow(): boolean {
    return !this.isStopped && this.decider.decideBetweenCycles();
  }

  get hasUnrecordedChanges(): boolean {
    return this.decider.hasUnrecordedChanges;
  }

  runCycle(): RoomCycle | undefined {
    this.sensorGroup.check();
    return this.decider.decideForCycle();
  }

  private get components(): RoomComponents {
    return this.decider.components;
  }

  private endRefusedJog(conditions: Conditions): void {
    const refusal = this.outputs.jogged && jogRefusal(conditions);
    if (refusal) this.jog?.end(refusal);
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
}
