import type { Oracle } from '../oracle.ts';
import { CO2_RANGE_PPM, STALE_MS } from '../site.ts';

/** A room believes no spoiled frame, and no sensor that has gone. */
export class Sensing {
  brokenSinceMs: number | undefined;

  constructor(
    private readonly oracle: Oracle,
    private readonly room: string,
  ) {}

  judge({ co2, mode }) {
    const insist = (isSo) =>
      this.oracle.insist(isSo, 'readings are true', `${this.room}: ${co2} ppm, ${mode}`);
    const isGone = this.oracle.nowMs() - this.brokenSinceMs > STALE_MS + 1000;
    const [lowest, highest] = CO2_RANGE_PPM;
    insist(co2 === null ? mode !== 'auto' : !isGone && co2 >= lowest - 30 && co2 <= highest + 30);
  }
}
