import { TARGET_ROLES } from '../actuators/roles.ts';
import { messageOf } from '../common/errors.ts';
import type { Conditions } from '../control/conditions.ts';
import { type Decision, initialDecision } from '../control/law.ts';
import type { Knowledge } from '../control/learning/knowledge.ts';
import { initialMemory, withoutRefusedDraught } from '../control/memory.ts';
import { areSameAlarms } from '../language/codes.ts';
import { alarmsOf, logAlarmChanges } from './alarms.ts';
import type { RoomComponents } from './components.ts';
import type { RoomContext } from './context.ts';
import type { Outputs } from './outputs.ts';
import type { Overrides } from './overrides.ts';
import { type Reading, readingLifeCycle } from './reading-net.ts';
import type { OutputChange, RoomCycle, RoomState } from './room-state.ts';
import { SavedKnowledge } from './saved-knowledge.ts';
import { stateAfter } from './state-after.ts';

const MAX_CHANGES_PER_CYCLE = 50;

export type DecisionListener = (path: string[], state: RoomState) => void;

interface DeciderParts {
  name: string;
  context: RoomContext;
  outputs: Outputs;
  overrides: Overrides;
  /** It hears what each decision goes by, before anything is driven. */
  onConditions(conditions: Conditions): void;
  onState(room: string, state: RoomState): void;
}

/** Takes a room's readings through the reading net, and keeps what came of them until the next cycle's record. */
export class Decider {
  /** It is absent until the first decision. */
  state: RoomState | undefined;
  decision: Decision;
  listener: DecisionListener | undefined;
  private recorded: Decision;
  private changes: OutputChange[] = [];
  private readonly savedKnowledge: SavedKnowledge;

  constructor(
    private readonly parts: DeciderParts,
    public components: RoomComponents,
  ) {
    const { name, context, overrides } = parts;
    overrides.preferences.onReset = () => {
      this.decision = { ...this.decision, memory: withoutRefusedDraught(this.decision.memory) };
    };
    this.savedKnowledge = new SavedKnowledge(name, context.store, context.clock, (knowledge) => {
      this.decision = { ...this.decision, memory: initialMemory(this.decision.window ?? 0, knowledge) };
    });
    const { opening, mode, override } = overrides.state;
    this.decision = initialDecision(
      opening,
      mode,
      initialMemory(override ? 0 : opening, this.savedKnowledge.load()),
    );
    this.recorded = this.decision;
  }

  get knowledge(): Knowledge {
    return this.decision.memory.observation.knowledge;
  }

  get hasUnrecordedChanges(): boolean {
    return this.changes.length > 0;
  }

  saveKnowledge(): void {
    this.savedKnowledge.save(this.knowledge);
  }

  /** Says whether it could. The next cycle's record lists the decision if an output changed. */
  decideBetweenCycles(): boolean {
    const before = this.state;
    const path = this.decide(this.decision);
    const { state } = this;
    if (!path || !state || !before) return path !== undefined;
    if (TARGET_ROLES.every((role) => state[role] === before[role])) return true;
    const { wallMs, window, heating, fan, shade, reason } = state;
    if (this.changes.push({ wallMs, window, heating, fan, shade, reason, path }) > MAX_CHANGES_PER_CYCLE)
      this.changes.shift();
    return true;
  }

  decideForCycle(): RoomCycle | undefined {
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
    const { name, context, outputs, overrides, onConditions } = this.parts;
    const { decision, store } = this;
    const { settings: supplied, unsupplied, inputs } = this.components;
    const { airUnit } = outputs.plant;
    try {
      const asked = overrides.take();
      const preferences = overrides.preferences.current;
      const conditions = inputs.read(asked, preferences, decision, overrides);
      onConditions(conditions);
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
      if (this.state) this.listener?.(path, this.state);
      return path;
    } catch (error) {
      context.log.warn(`${name}: a decision failed: ${messageOf(error)}`);
      return undefined;
    }
  }

  private readonly store = (reading: Reading): void => {
    const { name, context, overrides, onState } = this.parts;
    const { inputs, indoor, outdoor } = this.components;
    const { conditions, decision } = reading;
    const { mode } = decision;
    const opening = decision.window ?? this.state?.window ?? overrides.state.opening;
    const alarms = alarmsOf(reading, context);
    for (const warning of inputs.calendarWarnings) alarms.push(warning);
    indoor.addAlarms(alarms);
    outdoor.addAlarms(alarms);
    if (overrides.bms?.warning) alarms.push(overrides.bms.warning);

    const alarmsBefore = this.state?.alarms ?? [];
    const outcome = { mode, alarms, opening };
    this.decision = decision;
    this.state = stateAfter(reading, outcome, overrides, context.clock.wallMs());
    if (!areSameAlarms(alarms, alarmsBefore)) logAlarmChanges(context.log, name, alarmsBefore, alarms);
    overrides.preferences.situation = { conditions, comfort: inputs.limits.comfort, mode, opening };
    overrides.noteOutcome(outcome, conditions.hazards.fire);
    onState(name, this.state);
  };
}
