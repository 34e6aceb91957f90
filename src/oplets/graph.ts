import type { Oplet } from './oplet.ts';

export interface Vertex {
  readonly name: string;
  oplet: Oplet<unknown, unknown>;
  /** Edges are indexed by port. An unconnected port has none. */
  readonly inEdges: (Edge | undefined)[];
  readonly outEdges: (Edge | undefined)[];
}

export interface Port {
  readonly vertex: Vertex;
  readonly index: number;
}

export interface Edge {
  readonly from: Port;
  readonly to: Port;
}

/** Oplets and their connections, as data that can be drawn, measured or rewritten before a job runs it. */
export class Graph {
  readonly vertices: Vertex[] = [];
  private readonly usesByName = new Map<string, number>();

  get edges(): Edge[] {
    return this.vertices.flatMap(({ outEdges }) => outEdges.filter((edge) => edge !== undefined));
  }

  /** A name that is taken gains a number, since faults are counted by name. */
  add<In, Out>(name: string, oplet: Oplet<In, Out>): Vertex {
    const uses = (this.usesByName.get(name) ?? 0) + 1;
    this.usesByName.set(name, uses);
    if (uses > 1) return this.add(`${name} ${uses}`, oplet);
    const vertex = { name, oplet: oplet as Oplet<unknown, unknown>, inEdges: [], outEdges: [] };
    this.vertices.push(vertex);
    return vertex;
  }

  /** Each port takes one connection at most. */
  connect(from: Port, to: Port): void {
    checkFree('Output', from, from.vertex.oplet.outputs, from.vertex.outEdges);
    checkFree('Input', to, to.vertex.oplet.inputs, to.vertex.inEdges);
    const edge = { from, to };
    from.vertex.outEdges[from.index] = edge;
    to.vertex.inEdges[to.index] = edge;
  }

  /** Puts an oplet straight after a port. What the port fed is now fed by that oplet's first output. */
  insert<In, Out>(after: Port, name: string, oplet: Oplet<In, Out>): Vertex {
    const to = after.vertex.outEdges[after.index]?.to;
    const port = { vertex: this.add(name, oplet), index: 0 };
    if (to) {
      after.vertex.outEdges[after.index] = undefined;
      to.vertex.inEdges[to.index] = undefined;
      this.connect(port, to);
    }
    this.connect(after, port);
    return port.vertex;
  }

  /** Returns every vertex, after all that feed it. */
  inFlowOrder(): Vertex[] {
    const unmet = new Map(this.vertices.map((vertex) => [vertex, vertex.inEdges.filter(Boolean).length]));
    const ordered = this.vertices.filter((vertex) => unmet.get(vertex) === 0);
    for (const { outEdges } of ordered) {
      for (const { to } of outEdges.filter((edge) => edge !== undefined)) {
        const left = (unmet.get(to.vertex) ?? 0) - 1;
        unmet.set(to.vertex, left);
        if (left === 0) ordered.push(to.vertex);
      }
    }
    const looped = this.vertices.find((vertex) => unmet.get(vertex) !== 0);
    if (looped) throw new Error(`"${looped.name}" is fed by a loop, or from another graph`);
    return ordered;
  }
}

function checkFree(side: string, { vertex, index }: Port, count: number, edges: (Edge | undefined)[]): void {
  const label = `${side} ${index} of "${vertex.name}"`;
  if (!(Number.isInteger(index) && index >= 0 && index < count)) throw new Error(`${label} does not exist`);
  if (edges[index]) throw new Error(`${label} is already connected`);
}
