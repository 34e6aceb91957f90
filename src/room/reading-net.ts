import { LOAD_ROLES, ROLES } from '../actuators/roles.ts';
import { type Conditions, isHeldByWind, type RoomSettings } from '../control/conditions.ts';
import { type Decision, decide, withHeating } from '../control/law.ts';
import { co2LimitPpm } from '../control/needs.ts';
import { signalFor } from '../control/signal.ts';
import { LifeCycle } from '../lifecycle/life-cycle.ts';
import { CREATED, TERMINATED } from '../lifecycle/net.ts';
import type { Outputs } from './outputs.ts';
import { heatPriorityOf } from './plant-link.ts';

/** One item of the net: a reading on its way to a recorded decision. */
export interface Reading {
  settings: RoomSettings;
  conditions: Conditions;
  outputs: Outputs;
  /** The room's last decision, until `compute` replaces it. */
  decision: Decision;
  readonly last: Decision;
  /** The decision in the last cycle's record, when this reading is the next cycle's. Otherwise `last`. */
  readonly recorded: Decision;
  store(reading: Reading): void;
}

const model = {
  name: 'Reading',
  places: ['located', 'curated', 'filtered', 'ready', 'decided', 'aired', 'heated'],
  transitions: {
    location: { from: CREATED, to: 'located' },
    curation: { from: 'located', to: 'curated' },
    reject: { from: 'located', to: 'ready' },
    filter: { from: 'curated', to: 'filtered' },
    compress: { from: 'filtered', to: 'ready' },
    compute: { from: 'ready', to: 'decided' },
    window_open: { from: 'decided', to: 'aired' },
    window_close: { from: 'decided', to: 'aired' },
    window_hold: { from: 'decided', to: 'aired' },
    heat_plus: { from: 'aired', to: 'heated' },
    heat_minus: { from: 'aired', to: 'heated' },
    heat_hold: { from: 'aired', to: 'heated' },
    store: { from: 'heated', to: TERMINATED },
  },
};

/** States the decision's demand to the shared plant, and keeps to what the plant allocates. */
function withinAllocation(decision: Decision, { settings, conditions, outputs }: Reading): Decision {
  const { heater } = outputs;
  const budget = heater && outputs.plant.heatBudget;
  if (!budget) return decision;
  const level = decision.heating;
  const isDue = level > 0 && heater.wouldBeOn(level);
  const priority = heatPriorityOf(decision, conditions, settings);
  return withHeating(decision, budget.allocate({ level, isDue, priority }));
}

/** Commands are absolute, so a cycle may restate a change since the last record. Its path then explains its values. */
function change(level: number | undefined, last = 0, recorded = 0): number {
  return level === undefined ? 0 : level - last || level - recorded;
}

function windowChange({ decision, last, recorded }: Reading): number {
  return change(decision.window, last.window, recorded.window);
}

function heatingChange({ decision, last, recorded }: Reading): number {
  return change(decision.heating, last.heating, recorded.heating);
}

/** This is all that reaching the place `aired` drives. The law plans the window and the fan together. */
function driveAiring(reading: Reading): void {
  driveWindows(reading);
  driveShade(reading);
  driveLoads(reading);
  askAirUnit(reading);
  driveIndicator(reading);
}

function driveWindows({ outputs: { windows, jogged }, settings, conditions, decision }: Reading): void {
  if (conditions.contact?.strayMs === 0) windows.reseat();
  const isLimited = decision.mode === 'safety' && !conditions.isStopping;
  if (decision.window) {
    const isStuffy = (conditions.co2Ppm ?? 0) > co2LimitPpm(settings, decision.memory.needs);
    // The limit for silent weather shows in the mode only while it binds.
    windows.makeSureOfOpening(isLimited || conditions.hazards.weatherUnknown, isStuffy);
  }
  const panes = settings.window?.panes ?? [];
  windows.drive(decision, { panes, hazards: conditions.hazards, isLimited, jogged });
}

function driveShade({
  outputs: { shades, jogged },
  settings,
  conditions: { hazards },
  decision,
}: Reading): void {
  const [pane] = shades.panes;
  if (!pane || !settings.shade || pane.drive === jogged) return;
  // No reading would show that a crash has left it down, and a run up moves nothing if it is there already.
  const isInDoubt = pane.drive.isPositionUncertain === true;
  shades.move(
    pane,
    decision.shade,
    isInDoubt || isHeldByWind(settings.shade, hazards) || hazards.weatherUnknown,
  );
}

function askAirUnit({ outputs, decision, conditions }: Reading): void {
  const { fan: speed, bypass, needsRecovery = false } = decision;
  outputs.plant.airUnit?.ask({
    speed,
    bypass,
    needsRecovery,
    isBoosted: speed === 1 && conditions.isBoosted === true,
  });
}

function driveLoads({ outputs: { loads, jogged }, decision }: Reading): void {
  for (const role of LOAD_ROLES) {
    const load = loads[role];
    if (!load || load === jogged) continue;
    if (decision.memory.wasLocked && ROLES[role].hasMotor) load.stop();
    else load.drive(decision[role]);
  }
}

function driveIndicator({ outputs: { indicator, jogged }, settings, conditions, decision }: Reading): void {
  if (indicator !== jogged)
    indicator?.show(signalFor(settings, conditions, decision.memory, indicator.shown));
}

function driveHeater(reading: Reading): void {
  const { heater, jogged } = reading.outputs;
  if (!heater || heater === jogged) return;
  const { decision } = reading;
  const level = decision.heating;
  heater.follow(level, reading.conditions);
  if (heater.isExercising) reading.decision = withHeating(decision, { level: 0, reason: ['exercise'] });
  else if (heater.isHeldAgainst(level))
    reading.decision = withHeating(decision, { level, reason: [heater.isOn ? 'min-on' : 'min-off'] });
}

/** The oplets do the sample work, and the first transitions record its outcome. Only the last ones act. */
export const readingLifeCycle = new LifeCycle<keyof typeof model.transitions, Reading>(model, {
  curation: { when: ({ conditions }) => (conditions.co2Ppm ?? conditions.temperatureC) !== undefined },
  compute: {
    act(reading) {
      reading.decision = withinAllocation(
        decide(reading.settings, reading.conditions, reading.last.memory),
        reading,
      );
    },
  },
  window_open: { when: (reading) => windowChange(reading) > 0, act: driveAiring },
  window_close: { when: (reading) => windowChange(reading) < 0, act: driveAiring },
  // Holding drives too: it begins a re-zero after a restart, and stops the motor under a lock.
  window_hold: { act: driveAiring },
  heat_plus: { when: (reading) => heatingChange(reading) > 0, act: driveHeater },
  heat_minus: { when: (reading) => heatingChange(reading) < 0, act: driveHeater },
  heat_hold: { act: driveHeater },
  store: { act: (reading) => reading.store(reading) },
});
