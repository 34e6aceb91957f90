import { Backlog, type TupleQueue } from './backlog.ts';
import { checkCount } from './checks.ts';
import { FifoQueue } from './fifo.ts';
import { type KeyOptions, maxKeysOf } from './keyed.ts';
import { type Oplet, unary } from './oplet.ts';

export interface RelieverOptions<Tuple> extends KeyOptions<Tuple, unknown> {
  /** This is how many of each key's latest tuples may wait. */
  count?: number;
}

/** Holds the latest tuples of each key. Keys take turns, so that a noisy one cannot starve the others. */
class LatestByKey<Tuple> implements TupleQueue<Tuple> {
  size = 0;
  private readonly lines = new Map<unknown, FifoQueue<Tuple>>();
  private readonly turns = new FifoQueue<unknown>();

  constructor(private readonly options: Required<RelieverOptions<Tuple>>) {}

  push(tuple: Tuple): void {
    const key = this.options.key(tuple);
    const line = this.lines.get(key) ?? this.addLine(key);
    line.push(tuple);
    if (line.size > this.options.count) line.shift();
    else this.size += 1;
  }

  shift(): Tuple {
    const key = this.turns.shift();
    const line = this.lines.get(key) as FifoQueue<Tuple>;
    if (line.size > 1) this.turns.push(key);
    else this.lines.delete(key);
    this.size -= 1;
    return line.shift();
  }

  private addLine(key: unknown): FifoQueue<Tuple> {
    const { mostKeys } = this.options;
    if (this.lines.size >= mostKeys) throw new RangeError(`Tuples of ${mostKeys} keys are already waiting`);
    const line = new FifoQueue<Tuple>();
    this.lines.set(key, line);
    this.turns.push(key);
    return line;
  }
}

/** Never holds up its sender. While what follows is busy, it keeps only the latest tuples of each key. */
export function pressureReliever<Tuple>(options: RelieverOptions<Tuple> = {}): Oplet<Tuple, Tuple> {
  const { key = () => undefined, count = 1 } = options;
  const settings = { key, count: checkCount('count', count), mostKeys: maxKeysOf(options) };
  return unary((context) => {
    const backlog = new Backlog(context, context.output(0), undefined, new LatestByKey(settings));
    return {
      accept: (tuple) => backlog.defer(tuple),
      busy: () => undefined,
      pending: backlog.untilEmpty,
      stop: () => backlog.flush(),
    };
  });
}
