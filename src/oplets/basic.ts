import { type Observable, Subscription } from 'rxjs';
import type { Clock } from '../time/clock.ts';
import type { Emit, Oplet, Step } from './oplet.ts';

export function fromObservable<Tuple>(tuples: Observable<Tuple>): Oplet<never, Tuple> {
  return {
    inputs: 0,
    outputs: 1,
    open({ output, crash }) {
      const subscription = new Subscription();
      const complete = (): void => subscription.unsubscribe();
      const error = (cause: unknown): void => {
        complete();
        crash(cause);
      };
      return {
        start: () => subscription.add(tuples.subscribe({ next: output(0), error, complete })),
        stop: complete,
        pending: () => new Promise((resolve) => subscription.add(() => resolve())),
      };
    },
  };
}

/** Makes an oplet with one input and one output. `open` runs at each start, and may keep state in its closure. */
export function pipe<In, Out>(open: (emit: Emit<Out>, clock: Clock) => Emit<In>): Oplet<In, Out> {
  return { inputs: 1, outputs: 1, open: ({ output, clock }) => ({ accept: open(output(0), clock) }) };
}

/** Makes a map, filter or peek whose function is made at each start, so that it can keep state. */
export function step<In, Out = In>(kind: Step<In>['kind'], open: Step<In>['open']): Oplet<In, Out> {
  const alone = pipe<In, unknown>((emit, clock) => {
    const apply = open(clock);
    return (tuple) => {
      const result = apply(tuple);
      if (kind === 'map') return result !== undefined && emit(result);
      if (kind === 'filter') return result && emit(tuple);
      emit(tuple);
      return result;
    };
  });
  return { step: { kind, open }, ...(alone as Oplet<In, Out>) };
}

/** Drops the tuple when `convert` returns nothing. */
export function map<In, Out>(convert: (tuple: In) => Out | undefined): Oplet<In, Out> {
  return step('map', () => convert);
}

export function filter<Tuple>(keep: (tuple: Tuple) => boolean): Oplet<Tuple, Tuple> {
  return step('filter', () => keep);
}

export function peek<Tuple>(look: (tuple: Tuple) => unknown): Oplet<Tuple, Tuple> {
  return step('peek', () => look);
}

export function sink<Tuple>(take: (tuple: Tuple) => unknown): Oplet<Tuple, never> {
  return {
    inputs: 1,
    outputs: 0,
    open: () => ({ accept: (tuple) => take(tuple) }),
    step: { kind: 'peek', open: () => take },
  };
}

/** Joins several inputs into one output. `combine` is told which input each tuple came by. */
export function merge<In, Out>(inputs: number, combine: (tuple: In, port: number) => Out): Oplet<In, Out> {
  return {
    inputs,
    outputs: 1,
    open({ output }) {
      const emit = output(0);
      return { accept: (tuple, port) => emit(combine(tuple, port)) };
    },
  };
}
