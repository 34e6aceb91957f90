import { compileFunction } from 'node:vm';
import { Graph, type Vertex } from './graph.ts';
import type { Oplet, Step } from './oplet.ts';
import { copyEdges } from './rewrites.ts';

/** What each kind of step does with its function's `result`. */
const AFTER_CALL: Record<Step<unknown>['kind'], (index: number) => string> = {
  map: () => 'if (result === undefined) return; tuple = result;',
  filter: () => 'if (!result) return;',
  peek: (index) => `if (result instanceof Promise) result.catch(fail${index});`,
};

/**
 * Writes a run of steps out as one function. Closures would share their call sites with every other chain in
 * the process, which stops V8 from inlining any of them. Only numbers go into the text.
 */
function fuse(run: Vertex[]): Oplet<unknown, unknown> {
  const steps = run.map(({ name, oplet }) => ({ name, step: oplet.step as Step<unknown> }));
  const outputs = run.at(-1)?.oplet.outputs ?? 0;
  const calls = steps.map(
    ({ step }, index) =>
      `try { result = apply${index}(tuple); } catch (error) { return fail${index}(error); }
      ${AFTER_CALL[step.kind](index)}`,
  );
  const source = `return (tuple) => { let result; ${calls.join('\n')} ${outputs > 0 ? 'emit(tuple);' : ''} };`;
  const parameters = steps.flatMap((_, index) => [`apply${index}`, `fail${index}`]);
  const link = compileFunction(source, ['emit', ...parameters]);
  return {
    inputs: 1,
    outputs,
    open({ clock, output, fail }) {
      const functions = steps.flatMap(({ name, step }) => [
        step.open(clock),
        (error: unknown) => fail(error, name),
      ]);
      return { accept: link(output(0), ...functions) };
    },
  };
}

/** V8 does not optimise a function that is very long. */
const MAX_STEPS_FUSED = 64;

/** Replaces each run of maps, filters, peeks and a sink by one oplet. Errors still count against each. */
export function collapse(graph: Graph): Graph {
  const runOf = new Map<Vertex, Vertex[]>();
  for (const vertex of graph.inFlowOrder()) {
    const before = vertex.inEdges[0]?.from.vertex;
    const earlier = vertex.oplet.step && before?.oplet.step ? runOf.get(before) : undefined;
    const run = earlier && earlier.length < MAX_STEPS_FUSED ? earlier : [];
    run.push(vertex);
    runOf.set(vertex, run);
  }
  const collapsed = new Graph();
  const replacements = new Map<Vertex, Vertex>();
  for (const run of new Set(runOf.values())) {
    const oplet = run.length === 1 ? (run[0] as Vertex).oplet : fuse(run);
    const replacement = collapsed.add(run.map(({ name }) => name).join(' + '), oplet);
    for (const vertex of run) replacements.set(vertex, replacement);
  }
  copyEdges(graph, collapsed, replacements);
  return collapsed;
}
