import { Subject } from 'rxjs';
import { type ChainedQuantity, MAX_HOLD_SECONDS } from '../config/chain-options.ts';
import type { Sample } from '../drivers/sample.ts';
import { fromObservable, sink } from '../oplets/basic.ts';
import { Graph } from '../oplets/graph.ts';
import { Job } from '../oplets/job.ts';
import type { Oplet } from '../oplets/oplet.ts';
import { Stream } from '../oplets/stream.ts';
import { HOUR_MS, SECOND_MS } from '../time/clock.ts';
import { curate } from './curation.ts';

const MAX_HOLD_MS = MAX_HOLD_SECONDS * SECOND_MS;
const RESTART = { firstMs: SECOND_MS, longestMs: HOUR_MS };

/**
 * Runs an oplet of numbers on one quantity, in a job of its own. It never sees a sample, so whatever it
 * drops, delays or throws, the rest of each sample goes on at once and unchanged. What it emits late waits
 * for the sensor's next value, since it must not make a dead sensor look alive.
 */
export function onQuantity(
  quantity: ChainedQuantity,
  oplet: Oplet<number, number>,
  compresses: boolean,
): Oplet<Sample, Sample> {
  return {
    inputs: 1,
    outputs: 1,
    open({ clock, output, fail }) {
      const emit = output(0);
      const values = new Subject<number>();
      let latest: { value: number; atMs: number } | undefined;
      const hear = (value: unknown): void => {
        latest = { value: checkPlausible(quantity, value), atMs: clock.monotonicMs() };
      };
      const graph = new Graph();
      Stream.of(graph, 'in', fromObservable(values)).pipe('step', oplet).pipe('out', sink(hear));
      const job = new Job(graph, clock, (_, error) => fail(error), RESTART);

      const convert = (value: number): number | undefined => {
        values.next(value);
        if (latest && clock.monotonicMs() - latest.atMs >= MAX_HOLD_MS) latest = undefined;
        const converted = latest?.value;
        // A compressor's silence means no change. One that is silent too long is passed by.
        if (compresses) return converted ?? value;
        latest = undefined;
        return converted;
      };
      return {
        start: () => job.start(),
        stop: () => job.stop(),
        accept(sample) {
          const value = sample[quantity];
          const next = value === undefined ? sample : { ...sample, [quantity]: convert(value) };
          // An empty sample would count as a sign of life.
          if (Object.values(next).some((each) => each !== undefined)) emit(next);
        },
      };
    },
  };
}

function checkPlausible(quantity: ChainedQuantity, value: unknown): number {
  if (typeof value !== 'number') throw new TypeError(`it must emit numbers, and not of type ${typeof value}`);
  if (!curate({ [quantity]: value })) throw new RangeError(`${value} is not a plausible ${quantity}`);
  return value;
}
