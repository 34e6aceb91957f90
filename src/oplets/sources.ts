import { Observable, Subscription, switchMap } from 'rxjs';
import { every, sleep } from '../time/clock.ts';
import type { Emit, Oplet, OpletContext } from './oplet.ts';
import { Period } from './period.ts';

/** An iterable that never waits would starve timers and I/O, so a long run of tuples gives way to them. */
const TUPLES_PER_TURN = 1000;
const MAX_TURN_MS = 10;

/** Returns a function that disconnects, if there is anything to undo. */
export type Connect<Tuple> = (emit: Emit<Tuple>, context: OpletContext<Tuple>) => unknown;

/** Makes a source for callbacks and event emitters. */
export function events<Tuple>(connect: Connect<Tuple>): Oplet<never, Tuple> {
  return {
    inputs: 0,
    outputs: 1,
    open(context) {
      const connection = new Subscription();
      return {
        start() {
          const disconnect = connect(context.output(0), context);
          if (typeof disconnect === 'function') connection.add(() => disconnect());
          return disconnect;
        },
        stop: () => connection.unsubscribe(),
      };
    },
  };
}

export type Poll<Tuple> = () => Tuple | undefined | Promise<Tuple | undefined>;

/** Polls once a period, but not while the last poll is unanswered, the job paused or a queue busy. */
export function periodic<Tuple>(period: number | Period, poll: Poll<Tuple>): Oplet<never, Tuple> {
  const { changes } = Period.of(period);
  return events((emit, { clock, busy, fail }) => {
    let isPolling = false;
    const tick = async (): Promise<void> => {
      if (isPolling || busy() !== undefined) return;
      isPolling = true;
      try {
        const answer = poll();
        const tuple = answer instanceof Promise ? await answer : answer;
        if (tuple !== undefined) emit(tuple);
      } finally {
        isPolling = false;
      }
    };
    const ticksEvery = (periodMs: number): Observable<void> =>
      new Observable((subscriber) => every(clock, periodMs, () => subscriber.next()).cancel);
    const ticks = changes.pipe(switchMap(ticksEvery)).subscribe(() => void tick().catch(fail));
    return () => ticks.unsubscribe();
  });
}

export type Tuples<Tuple> = Iterable<Tuple> | AsyncIterable<Tuple>;

/** Takes tuples only as fast as the job can use them. A function is called afresh at each start. */
export function fromIterable<Tuple>(tuples: Tuples<Tuple> | (() => Tuples<Tuple>)): Oplet<never, Tuple> {
  return {
    inputs: 0,
    outputs: 1,
    open({ clock, output, busy, crash }) {
      const emit = output(0);
      const iterator = iteratorOf(typeof tuples === 'function' ? tuples() : tuples);
      let isStopped = false;
      let reading: Promise<void> | undefined;
      const read = async (): Promise<void> => {
        let turnBeganMs = clock.monotonicMs();
        for (let count = 1; ; count += 1) {
          for (let wait = busy(); wait && !isStopped; wait = busy()) await wait;
          const next = isStopped ? undefined : await iterator.next();
          if (!next || next.done || isStopped) return;
          emit(next.value);
          if (count % TUPLES_PER_TURN > 0 || clock.monotonicMs() - turnBeganMs < MAX_TURN_MS) continue;
          await sleep(clock, 0);
          turnBeganMs = clock.monotonicMs();
        }
      };
      return {
        start() {
          reading = read().catch(crash);
        },
        stop() {
          isStopped = true;
          return iterator.return?.();
        },
        pending: () => reading,
      };
    },
  };
}

function iteratorOf<Tuple>(tuples: Tuples<Tuple>): Iterator<Tuple> | AsyncIterator<Tuple> {
  return (
    (tuples as Partial<AsyncIterable<Tuple>>)[Symbol.asyncIterator]?.() ??
    (tuples as Iterable<Tuple>)[Symbol.iterator]()
  );
}
