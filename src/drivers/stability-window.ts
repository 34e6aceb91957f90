import { InputError } from '../common/errors.ts';
import { MINUTE_MS } from '../time/clock.ts';

/** This is about the accuracy of these chips, and well over their noise. */
const STEADY_PPM = 40;
const STEADY_SHARE = 0.05;

/** A sensor's last few minutes of CO2, to judge whether it may be calibrated. */
export class StabilityWindow {
  private readings: { atMs: number; ppm: number }[] = [];

  constructor(private readonly minutes: number) {}

  /** Keeps one reading from before the period, which shows that all of it is covered. */
  receive(ppm: number, atMs: number): void {
    this.readings.push({ atMs, ppm });
    while ((this.readings[1]?.atMs ?? atMs) <= atMs - this.minutes * MINUTE_MS) this.readings.shift();
  }

  forget(): void {
    this.readings = [];
  }

  /** Returns the mean over the period. Throws, saying why, unless that was steady and ended after `freshSinceMs`. */
  steadyPpm(freshSinceMs: number): number {
    const [first] = this.readings;
    const last = this.readings.at(-1);
    const need = `Calibration needs ${this.minutes} minutes of steady readings`;
    if (!first || !last || last.atMs < freshSinceMs)
      throw new InputError(`${need}, and this sensor gives none.`);
    const shortMinutes = this.minutes - (last.atMs - first.atMs) / MINUTE_MS;
    if (shortMinutes > 0) throw new InputError(`${need}. Try again in ${Math.ceil(shortMinutes)} min.`);

    const levels = this.readings.map(({ ppm }) => ppm);
    const min = Math.round(Math.min(...levels));
    const max = Math.round(Math.max(...levels));
    if (min <= 0)
      throw new InputError('This sensor reads no CO2 at all, which is a fault. Check its supply.');
    if (max - min > Math.max(STEADY_PPM, STEADY_SHARE * min)) {
      throw new InputError(`${need}, and they ranged from ${min} to ${max} ppm. Keep people away and wait.`);
    }
    return levels.reduce((sum, ppm) => sum + ppm) / levels.length;
  }
}
