import type { Observer } from 'rxjs';
import { pipe } from './basic.ts';
import { checkCount, checkNotNegative } from './checks.ts';
import type { Emit, Oplet } from './oplet.ts';

export function flatMap<In, Out>(expand: (tuple: In) => Iterable<Out> | undefined): Oplet<In, Out> {
  return pipe((emit) => (tuple) => {
    for (const each of expand(tuple) ?? []) emit(each);
  });
}

function toPorts<Tuple>(
  outputs: number,
  route: (tuple: Tuple, ports: Emit<Tuple>[]) => void,
): Oplet<Tuple, Tuple> {
  checkCount('The number of outputs', outputs);
  return {
    inputs: 1,
    outputs,
    open({ output }) {
      const ports = Array.from({ length: outputs }, (_, port) => output(port));
      return { accept: (tuple) => route(tuple, ports) };
    },
  };
}

/** Gives the same tuple, not a copy, to every output in turn. */
export function fanOut<Tuple>(outputs: number): Oplet<Tuple, Tuple> {
  return toPorts(outputs, (tuple, ports) => {
    for (const emit of ports) emit(tuple);
  });
}

/** Sends each tuple to the output that `choose` numbers. A negative number drops it. */
export function split<Tuple>(outputs: number, choose: (tuple: Tuple) => number): Oplet<Tuple, Tuple> {
  return toPorts(outputs, (tuple, ports) => {
    const port = choose(tuple);
    if (port < 0) return;
    const emit = ports[port];
    if (!emit) throw new RangeError(`There is no output ${port}: they run from 0 to ${outputs - 1}`);
    emit(tuple);
  });
}

/** At each tuple, emits the latest of every input. One that is missing or too old is `undefined`. */
export function joinLatest<Tuple>(inputs: number, maxAgeMs: number): Oplet<Tuple, (Tuple | undefined)[]> {
  checkCount('The number of inputs', inputs);
  checkNotNegative('maxAgeMs', maxAgeMs);
  return {
    inputs,
    outputs: 1,
    open({ clock, output }) {
      const emit = output(0);
      const latest = Array.from<{ tuple: Tuple; atMs: number } | undefined>({ length: inputs });
      return {
        accept(tuple, port) {
          const atMs = clock.monotonicMs();
          latest[port] = { tuple, atMs };
          emit(latest.map((each) => (each && atMs - each.atMs <= maxAgeMs ? each.tuple : undefined)));
        },
      };
    },
  };
}

/** Makes a sink that feeds an rxjs observer, and completes it when the job stops. */
export function toObserver<Tuple>(observer: Omit<Observer<Tuple>, 'error'>): Oplet<Tuple, never> {
  return {
    inputs: 1,
    outputs: 0,
    open: () => ({
      accept: (tuple) => observer.next(tuple),
      stop: (isFinal) => isFinal && observer.complete(),
    }),
  };
}
