import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

/** Seeded, so that a simulation repeats exactly. */
export class Random {
  private readonly generator: ReturnType<typeof xoroshiro128plus>;

  constructor(seed: number) {
    this.generator = xoroshiro128plus(seed);
    // Neighbouring seeds start alike.
    this.generator.jump();
  }

  between(lowest: number, highest: number): number {
    return lowest + (highest - lowest) * uniformFloat64(this.generator);
  }

  chance(probability: number): boolean {
    return this.between(0, 1) < probability;
  }

  pick<Choice>(choices: readonly Choice[]): Choice {
    return choices[Math.floor(this.between(0, choices.length))] as Choice;
  }

  /** Mean 0 and deviation 1, by the Box-Muller transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.between(0, 1))) * Math.cos(this.between(0, 2 * Math.PI));
  }
}
