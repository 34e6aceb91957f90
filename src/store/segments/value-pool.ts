import type { ValueShape } from './columns.ts';

const MAX_NODES = 50_000;

/** A node of a trie, whose keys are a value's shape and then its parts. */
class Node {
  value: unknown;
  /** Most nodes have one child, and most others are asked for the same child many times in a row. */
  last: Node | undefined;
  children: Map<unknown, Node> | undefined;

  constructor(readonly key?: unknown) {}
}

/** Makes equal values the same value, hour after hour, so that each is built once and a reader can cache by it. */
export class ValuePool {
  private root = new Node();
  private nodeCount = 0;

  /** Each part is a list with a pooled value for each record, or just one if it never changes. */
  valuesOf(
    shape: ValueShape,
    parts: unknown[][],
    count: number,
    build: (index: number) => unknown,
  ): unknown[] {
    if (this.nodeCount > MAX_NODES) {
      this.root = new Node();
      this.nodeCount = 0;
    }
    const values: unknown[] = Array(count);
    // The parts before the first that changes lead to the same node for every record.
    let first = this.child(this.root, shape);
    let shared = 0;
    for (; parts[shared]?.length === 1; shared++) first = this.child(first, parts[shared]?.[0]);
    const rest = parts.slice(shared);
    for (let index = 0; index < count; index++) {
      let node = first;
      for (const part of rest) node = this.child(node, part[part.length === 1 ? 0 : index]);
      node.value ??= build(index);
      values[index] = node.value;
    }
    return values;
  }

  private child(parent: Node, key: unknown): Node {
    const { last } = parent;
    if (last && last.key === key) return last;
    if (last) parent.children ??= new Map([[last.key, last]]);
    let node = parent.children?.get(key);
    if (!node) {
      node = new Node(key);
      parent.children?.set(key, node);
      this.nodeCount++;
    }
    parent.last = node;
    return node;
  }
}
