import type { Graph, Port } from './graph.ts';
import type { Oplet } from './oplet.ts';

/** A typed handle on an output port, for building a graph as a chain of calls. */
export class Stream<Tuple> {
  private constructor(
    private readonly graph: Graph,
    private readonly port: Port,
  ) {}

  /** Adds an oplet fed by `inputs`, in port order. A source has none. */
  static of<In, Out>(
    graph: Graph,
    name: string,
    oplet: Oplet<In, Out>,
    inputs: readonly Stream<In>[] = [],
  ): Stream<Out> {
    const vertex = graph.add(name, oplet);
    for (const [index, input] of inputs.entries()) graph.connect(input.port, { vertex, index });
    return new Stream(graph, { vertex, index: 0 });
  }

  pipe<Out>(name: string, oplet: Oplet<Tuple, Out>): Stream<Out> {
    return Stream.of(this.graph, name, oplet, [this]);
  }
}
