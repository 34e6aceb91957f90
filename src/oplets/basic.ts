import type { Observable, Subscription } from 'rxjs';
import type { Emit, Oplet } from './oplet.ts';

export function fromObservable<Tuple>(tuples: Observable<Tuple>): Oplet<never, Tuple> {
  return {
    inputs: 0,
    outputs: 1,
    open({ output, fail }) {
      let subscription: Subscription | undefined;
      return {
        start() {
          subscription = tuples.subscribe({ next: output(0), error: fail });
        },
        stop: () => subscription?.unsubscribe(),
      };
    },
  };
}

/** One input and one output. `open` runs once per job, and may keep state in its closure. */
export function pipe<In, Out>(open: (emit: Emit<Out>) => Emit<In>): Oplet<In, Out> {
  return { inputs: 1, outputs: 1, open: ({ output }) => ({ accept: open(output(0)) }) };
}

/** Drops the tuple when `convert` returns nothing. */
export function map<In, Out>(convert: (tuple: In) => Out | undefined): Oplet<In, Out> {
  return pipe((emit) => (tuple) => {
    const converted = convert(tuple);
    if (converted !== undefined) emit(converted);
  });
}

export function filter<Tuple>(keep: (tuple: Tuple) => boolean): Oplet<Tuple, Tuple> {
  return pipe((emit) => (tuple) => {
    if (keep(tuple)) emit(tuple);
  });
}

export function peek<Tuple>(look: (tuple: Tuple) => void): Oplet<Tuple, Tuple> {
  return pipe((emit) => (tuple) => {
    look(tuple);
    emit(tuple);
  });
}

/** Fan-in. `combine` is told which input each tuple came by. */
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

export function sink<Tuple>(take: Emit<Tuple>): Oplet<Tuple, never> {
  return { inputs: 1, outputs: 0, open: () => ({ accept: take }) };
}
