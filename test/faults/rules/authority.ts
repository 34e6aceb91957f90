import type { Oracle } from '../oracle.ts';
import { HOLD_MS, ROOMS, STALE_MS } from '../site.ts';

/** Fire input, service lock, weather, security, occupant: what each must get, given what the gateway was told. */
export class Authority {
  readonly inputs = { fire: false, armed: false };
  /** Those that the present process is reading. */
  readonly heardInputs = new Set<string>();
  /** `unsure` from an unlocking until its acknowledgement. */
  readonly locks: Record<string, 'locked' | 'unsure' | 'free'> = Object.fromEntries(
    ROOMS.map((room) => [room, 'free']),
  );
  private stormUntilMs = 0;
  private galeUntilMs = 0;
  private calmSinceMs: number | undefined;
  private weatherSentMs = 0;
  private shutSinceMs: Record<string, number | undefined> = {};

  constructor(private readonly oracle: Oracle) {}

  knows = (input: 'fire' | 'armed') => this.inputs[input] && this.heardInputs.has(input);

  isHeldStill = (room: string) => this.knows('fire') || this.locks[room] === 'locked';

  weatherSent({ rain, wind }) {
    const nowMs = this.oracle.nowMs();
    const isStorm = rain || wind > 10;
    if (isStorm) this.stormUntilMs = nowMs + HOLD_MS;
    if (wind > 12) this.galeUntilMs = nowMs + HOLD_MS;
    if (isStorm || nowMs - this.weatherSentMs > STALE_MS) this.calmSinceMs = undefined;
    if (!isStorm && this.oracle.disk.hasBeenRead) this.calmSinceMs ??= nowMs;
    this.weatherSentMs = nowMs;
  }

  sensorsRestarted() {
    this.calmSinceMs = undefined;
  }

  killed() {
    this.heardInputs.clear();
    this.stormUntilMs = 0;
    this.galeUntilMs = 0;
    this.shutSinceMs = {};
  }

  mustBeShutForMs(room: string, motor: 'window' | 'shade') {
    return this.mustShut(room, motor) ? this.oracle.runningMs() - this.shutSinceMs[`${room} ${motor}`] : 0;
  }

  /** `asked` lists each opening that an occupant may have in force, with `undefined` for none. */
  judge(room: string, state, asked: (number | undefined)[]) {
    const { mode, window, heating } = state;
    const insist = (isSo, cause) =>
      this.oracle.insist(isSo, 'authority', `${cause}, yet ${room} is at ${window} in mode ${mode}`);
    for (const motor of ['window', 'shade']) {
      const key = `${room} ${motor}`;
      this.shutSinceMs[key] = this.mustShut(room, motor)
        ? (this.shutSinceMs[key] ?? this.oracle.runningMs())
        : undefined;
    }

    if (this.knows('fire')) insist(heating === 0, 'fire forbids heat');
    if (this.isHeldStill(room)) insist(mode === 'safety', 'fire or a lock holds it');
    else if (this.mustShut(room)) insist(mode === 'safety' && window === 0, 'weather or security shuts it');
    else if (this.isUnopposed(room)) {
      const isOccupants = (opening) => mode === 'override' && window === opening;
      const asksForOthers = (state.shadeUntilWallMs ?? state.boostUntilWallMs) !== undefined;
      const isOwn = asksForOthers ? mode === 'override' : mode === 'auto' || mode === 'fallback';
      insist(
        asked.some((opening) => (opening === undefined ? isOwn : isOccupants(opening))),
        `nothing outranks the occupant's ${asked}`,
      );
    }
  }

  private mayMove(room: string) {
    return this.heardInputs.has('fire') && !this.inputs.fire && this.locks[room] === 'free';
  }

  private mustShut(room: string, motor = 'window') {
    const nowMs = this.oracle.nowMs();
    const isOrdered =
      motor === 'shade' ? nowMs < this.galeUntilMs : this.knows('armed') || nowMs < this.stormUntilMs;
    return this.oracle.disk.hasBeenRead && this.mayMove(room) && isOrdered;
  }

  private isUnopposed(room: string) {
    const nowMs = this.oracle.nowMs();
    const isCalm = nowMs - this.calmSinceMs > HOLD_MS + 30_000 && nowMs - this.weatherSentMs < STALE_MS;
    return isCalm && this.mayMove(room) && this.heardInputs.has('armed') && !this.inputs.armed;
  }
}
