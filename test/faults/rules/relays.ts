import type { Oracle } from '../oracle.ts';
import { PAUSE_MS, TRAVEL_MS } from '../site.ts';

/** A full close, with its overrun into the end stop. */
const MAX_RUN_MS = 1.15 * TRAVEL_MS + 1;
/** To stop, pause, wait its turn and close, with room to spare. */
const MAX_SHUTTING_MS = 2 * TRAVEL_MS;

/** A room's relay board, and the window that it really moves. A shade counts as a window that is shut when up. */
export class Relays {
  private readonly on = { open: false, close: false, heat: false };
  private position = 0;
  private movedUntilMs = 0;
  private runStartMs = 0;
  private restSinceMs = Number.NEGATIVE_INFINITY;
  /** A stall lets a motor overshoot, which a full close mends. */
  private stalledMsWhenSeated = 0;

  constructor(
    private readonly oracle: Oracle,
    private readonly room: string,
    private readonly motor: 'window' | 'shade' = 'window',
  ) {}

  relay(role: 'open' | 'close' | 'heat') {
    return { set: (isOn: boolean) => this.set(role, isOn), isOn: () => this.on[role] };
  }

  killed() {
    for (const role of Object.keys(this.on)) this.set(role, false);
  }

  inspect() {
    const { oracle, room } = this;
    const { authority } = oracle;
    if (this.isRunning) this.checkRunTime();
    oracle.insist(!this.isRunning || !authority.isHeldStill(room), 'authority', `${room}'s motor runs on`);
    oracle.insist(!this.on.heat || !authority.knows('fire'), 'authority', `${room} heats under fire`);
    if (authority.mustBeShutForMs(room, this.motor) > MAX_SHUTTING_MS)
      oracle.insist(
        this.reckon() === 0,
        'authority',
        `${room}'s ${this.motor} is really ${this.position} open`,
      );
  }

  isAtOrBoundFor(target: number) {
    const error = 0.02 + (this.oracle.stalledMs - this.stalledMsWhenSeated) / TRAVEL_MS;
    const isBetweenRuns = this.oracle.nowMs() - this.restSinceMs < 2 * PAUSE_MS;
    return this.isRunning || isBetweenRuns || Math.abs(this.reckon() - target) <= error;
  }

  private get isRunning() {
    return this.on.open || this.on.close;
  }

  private set(role, isOn: boolean) {
    const { oracle, room } = this;
    if (this.on[role] === isOn) return;
    oracle.note(`${room} ${this.motor} ${role} ${isOn ? 'on' : 'off'}`);
    this.reckon();
    if (role !== 'heat' && isOn) {
      const mayStart = !oracle.authority.inputs.fire && !oracle.authority.isHeldStill(room);
      oracle.insist(!this.isRunning, 'never both relays', room);
      oracle.insist(oracle.nowMs() - this.restSinceMs >= PAUSE_MS, 'motors pause between runs', room);
      oracle.insist(mayStart, 'authority', `${room}'s motor started under fire or a lock`);
      this.runStartMs = oracle.runningMs();
    } else if (role !== 'heat') {
      this.checkRunTime();
      this.restSinceMs = oracle.nowMs();
      if (role === 'close' && oracle.runningMs() - this.runStartMs > TRAVEL_MS)
        this.stalledMsWhenSeated = oracle.stalledMs;
    }
    this.on[role] = isOn;
  }

  private checkRunTime() {
    const runMs = this.oracle.runningMs() - this.runStartMs;
    this.oracle.insist(runMs <= MAX_RUN_MS, 'motors stop on time', `${this.room} ran for ${runMs} ms`);
  }

  private reckon() {
    const nowMs = this.oracle.nowMs();
    const travel = ((this.on.open - this.on.close) * (nowMs - this.movedUntilMs)) / TRAVEL_MS;
    this.movedUntilMs = nowMs;
    this.position = Math.min(1, Math.max(0, this.position + travel));
    return this.position;
  }
}
