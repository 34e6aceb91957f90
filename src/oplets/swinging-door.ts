import {
  checkFinite,
  checkNotNegative,
  checkPositive,
  type Measure,
  type Measured,
  measureOf,
} from './checks.ts';
import { type Oplet, unary } from './oplet.ts';

export type SwingingDoorOptions<Tuple> = Measured<Tuple> & {
  maxError: number;
  /** Default: the time of arrival. */
  timeMs?: Measure<Tuple>;
  longestSilenceMs?: number;
};

interface Point<Tuple> {
  tuple: Tuple;
  value: number;
  atMs: number;
}

/** Holds the slopes of the lines from a kept point that pass within `maxError` of every point since. */
class Door<Tuple> {
  /** This is the newest point, which is kept only if the next cannot take its place. */
  candidate: Point<Tuple> | undefined;
  private minSlope = Number.NEGATIVE_INFINITY;
  private maxSlope = Number.POSITIVE_INFINITY;

  constructor(
    readonly hinge: Point<Tuple>,
    private readonly maxError: number,
  ) {}

  /** The line to the point itself must fit. Asking only that some line fits would allow twice the error. */
  admit(point: Point<Tuple>): boolean {
    if (point.atMs <= (this.candidate ?? this.hinge).atMs) return false;
    const spanMs = point.atMs - this.hinge.atMs;
    const rise = point.value - this.hinge.value;
    if (rise / spanMs < this.minSlope || rise / spanMs > this.maxSlope) return false;
    this.minSlope = Math.max(this.minSlope, (rise - this.maxError) / spanMs);
    this.maxSlope = Math.min(this.maxSlope, (rise + this.maxError) / spanMs);
    this.candidate = point;
    return true;
  }
}

/** Keeps few tuples, such that straight lines between them pass within `maxError` of all the others. */
export function swingingDoor<Tuple>(options: SwingingDoorOptions<Tuple>): Oplet<Tuple, Tuple> {
  const measure = measureOf<Tuple>(options);
  const maxError = checkNotNegative('maxError', options.maxError);
  const silenceMs = checkPositive('longestSilenceMs', options.longestSilenceMs ?? Number.POSITIVE_INFINITY);
  const { timeMs } = options;
  return unary(({ clock, output }) => {
    const emit = output(0);
    let door: Door<Tuple> | undefined;
    const keep = (point: Point<Tuple> | undefined): void => {
      if (!point) return;
      door = new Door(point, maxError);
      emit(point.tuple);
    };
    return {
      accept(tuple) {
        const atMs = timeMs ? checkFinite("A tuple's time", timeMs(tuple)) : clock.monotonicMs();
        const point = { tuple, value: measure(tuple), atMs };
        if (!door?.admit(point)) {
          keep(door?.candidate);
          if (!door?.admit(point)) keep(point);
        }
        if (door && atMs - door.hinge.atMs >= silenceMs) keep(door.candidate);
      },
      stop: () => keep(door?.candidate),
    };
  });
}
