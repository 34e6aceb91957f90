import { type Observable, ReplaySubject } from 'rxjs';
import type { QueueOptions } from './backlog.ts';
import { peek, step } from './basic.ts';
import { checkCount } from './checks.ts';
import { type Edge, Graph, type Port, type Vertex } from './graph.ts';
import { isolate } from './plumbing.ts';

/** Makes the graph that runs from the graph that was declared, which it leaves as it is. */
export type Rewrite = (graph: Graph) => Graph;

/** Connects the replacements as the originals were, leaving out edges inside one replacement. */
export function copyEdges(original: Graph, copy: Graph, replacements: Map<Vertex, Vertex>): void {
  const moved = ({ vertex, index }: Port): Port => ({ vertex: replacements.get(vertex) as Vertex, index });
  for (const edge of original.edges) {
    const [from, to] = [moved(edge.from), moved(edge.to)];
    if (from.vertex !== to.vertex) copy.connect(from, to);
  }
}

function editing(edit: (copy: Graph) => void): Rewrite {
  return (graph) => {
    const copy = new Graph();
    copyEdges(graph, copy, new Map(graph.vertices.map((each) => [each, copy.add(each.name, each.oplet)])));
    edit(copy);
    return copy;
  };
}

/** Puts an `isolate` on each edge that `where` chooses. */
export function queued(options: QueueOptions & { where?: (edge: Edge) => boolean } = {}): Rewrite {
  const queue = isolate(options);
  return editing((graph) => {
    for (const { from, to } of graph.edges.filter(options.where ?? (() => true)))
      graph.insert(from, `queue before ${to.vertex.name}`, queue);
  });
}

export interface EdgeMetrics {
  from: string;
  to: string;
  /** The count runs from the job's last start. */
  tuples: number;
  perSecond: number;
}

/** Puts a counter on an edge, and returns a function that reads it. */
function meter(graph: Graph, { from, to }: Edge): () => EdgeMetrics {
  let tuples = 0;
  let sinceStartMs = (): number => 0;
  const counter = step('peek', (clock) => {
    const openedAtMs = clock.monotonicMs();
    sinceStartMs = () => clock.monotonicMs() - openedAtMs;
    tuples = 0;
    return () => void tuples++;
  });
  graph.insert(from, `meter before ${to.vertex.name}`, counter);
  return () => {
    const elapsedMs = sinceStartMs();
    const perSecond = elapsedMs > 0 ? (1000 * tuples) / elapsedMs : 0;
    return { from: from.vertex.name, to: to.vertex.name, tuples, perSecond };
  };
}

/** Makes a rewrite that counts the tuples on every edge of one job. */
export function metered(): Rewrite & { read(): EdgeMetrics[] } {
  let meters: (() => EdgeMetrics)[] = [];
  const rewrite = editing((graph) => {
    meters = graph.edges.map((edge) => meter(graph, edge));
  });
  return Object.assign(rewrite, { read: () => meters.map((read) => read()) });
}

/** Makes a rewrite that shows what the named oplet emits. A new subscriber first gets the latest `count` tuples. */
export function liveView<Tuple = unknown>(
  name: string,
  { port = 0, count = 10 }: { port?: number; count?: number } = {},
): Rewrite & { tuples: Observable<Tuple> } {
  const tuples = new ReplaySubject<Tuple>(checkCount('count', count));
  const rewrite = editing((graph) => {
    const vertex = graph.vertices.find((each) => each.name === name);
    if (!vertex) {
      const names = graph.vertices.map((each) => `"${each.name}"`).join(', ');
      throw new Error(`There is no oplet named "${name}" to view. There are: ${names}`);
    }
    const view = peek((tuple: Tuple) => tuples.next(tuple));
    graph.insert({ vertex, index: port }, `view of ${name}`, view);
  });
  return Object.assign(rewrite, { tuples: tuples.asObservable() });
}
