import type { Clock } from '../time/clock.ts';
import { Backlog, capacityOf, type QueueOptions, queueIsFull, type Turnstile } from './backlog.ts';
import { filter } from './basic.ts';
import { checkCount } from './checks.ts';
import { FifoQueue } from './fifo.ts';
import { Notifier } from './notifier.ts';
import { type Oplet, unary } from './oplet.ts';
import { Period } from './period.ts';
import type { Permits } from './permits.ts';

/** Drops tuples while `control.isOpen` is false. */
export function valve<Tuple>(control: { readonly isOpen: boolean }): Oplet<Tuple, Tuple> {
  return filter(() => control.isOpen);
}

function paced<Tuple>(options: QueueOptions, turnstile: (clock: Clock) => Turnstile): Oplet<Tuple, Tuple> {
  const capacity = capacityOf(options);
  return unary((context) => {
    const backlog = new Backlog(context, context.output(0), turnstile(context.clock));
    return {
      accept: (tuple) => backlog.offer(tuple, capacity),
      busy: backlog.untilEmpty,
      pending: backlog.untilEmpty,
      stop: () => backlog.abandon(),
    };
  });
}

/** Lets one tuple through for each permit. The others wait. */
export function gate<Tuple>(permits: Permits, options: QueueOptions = {}): Oplet<Tuple, Tuple> {
  return paced(options, () => (retry) => permits.take(retry));
}

/** Keeps tuples at least a period apart. Early ones wait. */
export function throttle<Tuple>(period: number | Period, options: QueueOptions = {}): Oplet<Tuple, Tuple> {
  const gap = Period.of(period);
  return paced(options, (clock) => {
    let dueMs = Number.NEGATIVE_INFINITY;
    return (retry) => {
      const nowMs = clock.monotonicMs();
      const isDue = nowMs >= dueMs;
      if (isDue) dueMs = nowMs + gap.ms;
      else clock.after(dueMs - nowMs, retry);
      return isDue;
    };
  });
}

/** Passes tuples on in order, from another call stack. When it is full, the sender delivers the oldest. */
export function isolate<Tuple>(options: QueueOptions = {}): Oplet<Tuple, Tuple> {
  const capacity = capacityOf(options);
  return unary((context) => {
    const emit = context.output(0);
    const backlog = new Backlog(context, emit);
    return {
      accept(tuple) {
        backlog.defer(tuple);
        if (backlog.line.size > capacity) emit(backlog.line.shift());
      },
      busy: () => (backlog.line.size >= capacity ? backlog.untilEmpty() : undefined),
      pending: backlog.untilEmpty,
      stop: () => backlog.flush(),
    };
  });
}

/** Waits for a tuple on every input, and emits them together. */
export function barrier<Tuple>(inputs: number, options: QueueOptions = {}): Oplet<Tuple, Tuple[]> {
  const capacity = capacityOf(options);
  checkCount('The number of inputs', inputs);
  return {
    inputs,
    outputs: 1,
    open({ output, busy }) {
      const emit = output(0);
      const lines = Array.from({ length: inputs }, () => new FifoQueue<Tuple>());
      const ended: number[] = [];
      const isSpent = (): boolean => ended.some((port) => lines[port]?.size === 0);
      const isFull = (port: number): boolean => (lines[port]?.size ?? 0) >= capacity;
      const moved = new Notifier();
      return {
        accept(tuple, port) {
          if (isSpent()) return;
          if (isFull(port)) throw queueIsFull(capacity);
          lines[port]?.push(tuple);
          if (lines.some(({ size }) => size === 0)) return;
          emit(lines.map((line) => line.shift()));
          moved.fire();
        },
        busy: (port) => (isFull(port) && !isSpent() ? moved.wait() : busy()),
        end(port) {
          ended.push(port);
          moved.fire();
        },
      };
    },
  };
}
