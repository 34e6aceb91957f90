import type { Oplet } from './oplet.ts';

export interface Vertex {
  readonly name: string;
  readonly oplet: Oplet<unknown, unknown>;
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
  readonly edges: Edge[] = [];

  add<In, Out>(name: string, oplet: Oplet<In, Out>): Vertex {
    const vertex = { name, oplet };
    this.vertices.push(vertex);
    return vertex;
  }

  /** Each port takes one connection at most. */
  connect(from: Port, to: Port): void {
    this.checkFree('from', from, from.vertex.oplet.outputs);
    this.checkFree('to', to, to.vertex.oplet.inputs);
    this.edges.push({ from, to });
  }

  edgeAt(end: keyof Edge, port: Port): Edge | undefined {
    return this.edges.find((edge) => edge[end].vertex === port.vertex && edge[end].index === port.index);
  }

  private checkFree(end: keyof Edge, port: Port, portCount: number): void {
    const label = `${end === 'from' ? 'Output' : 'Input'} ${port.index} of "${port.vertex.name}"`;
    if (!(port.index >= 0 && port.index < portCount)) throw new Error(`${label} does not exist`);
    if (this.edgeAt(end, port)) throw new Error(`${label} is already connected`);
  }
}
