import { virtualLevel } from '../../../src/actuators/level-output.ts';
import type { Oracle } from '../oracle.ts';
import { ROOMS } from '../site.ts';

const RULE = 'a held air unit stands still';

/** The air unit that both rooms share, as its wires have it. */
export class AirUnit {
  private readonly levels = { airUnit: 0, bypass: 0, boost: 0 };
  private stoppedAtMs = 0;

  constructor(private readonly oracle: Oracle) {}

  relay(role: 'airUnit' | 'bypass' | 'boost') {
    return { set: (isOn: boolean) => this.set(role, Number(isOn)), isOn: () => this.levels[role] > 0 };
  }

  level() {
    return virtualLevel((speed) => this.set('airUnit', speed));
  }

  killed() {
    for (const role of Object.keys(this.levels)) this.set(role, 0);
  }

  inspect() {
    const { airUnit, boost } = this.levels;
    this.oracle.insist(
      airUnit + boost === 0 || !this.isHeld,
      RULE,
      `it runs on at ${airUnit}, boost ${boost}`,
    );
  }

  /** A relay may still be waiting out its minimum off time. */
  meetsEveryDemand() {
    const isResting = this.oracle.nowMs() - this.stoppedAtMs <= 60_000;
    return isResting || ROOMS.every((room) => this.levels.airUnit >= this.oracle.states[room].fan);
  }

  private get isHeld() {
    return ROOMS.some((room) => this.oracle.authority.isHeldStill(room));
  }

  private set(role, level: number) {
    const { oracle, levels } = this;
    if (levels[role] === level) return;
    oracle.note(`east ${role} ${level}`);
    // Before the input has been heard, nothing may start either. A unit that runs already may speed up.
    const mayRise = !this.isHeld && (levels[role] > 0 || !oracle.authority.inputs.fire);
    oracle.insist(level < levels[role] || mayRise, RULE, `its ${role} output rose under fire or a lock`);
    if (role === 'airUnit' && level === 0) this.stoppedAtMs = oracle.nowMs();
    levels[role] = level;
  }
}
