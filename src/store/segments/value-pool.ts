import type { ValueShape } from './columns.ts';

const MAX_NODES = 50_000;

interface Node {
  next: Map<unknown, Node> | undefined;
  value: unknown;
}

/** Makes equal values the same value, hour after hour, so that each is built once and a reader can cache by it. */
export class ValuePool {
  private root: Node = { next: undefined, value: undefined };
  private nodeCount = 0;

  /** Each part is a list with a pooled value for each record, or just one if it never changes. */
  valuesOf(
    shape: ValueShape,
    parts: unknown[][],
    count: number,
    build: (index: number) => unknown,
  ): unknown[] {
    if (this.nodeCount > MAX_NODES) {
      this.root = { next: undefined, value: undefined };
      this.nodeCount = 0;
    }
    const values: unknown[] = Array(count);
    const first = this.child(this.root, shape);
    for (let index = 0; index < count; index++) {
      let node = first;
      for (const part of parts) node = this.child(node, part[part.length === 1 ? 0 : index]);
      node.value ??= build(index);
      values[index] = node.value;
    }
    return values;
  }

  private child(parent: Node, key: unknown): Node {
    parent.next ??= new Map();
    let node = parent.next.get(key);
    if (!node) {
      node = { next: undefined, value: undefined };
      parent.next.set(key, node);
      this.nodeCount++;
    }
    return node;
  }
}
