import { Topology, VirtualClock } from '../../../src/oplets/index.ts';

/** A topology on virtual time, with sources that the test feeds and sinks that it reads. */
export function bench(rewrites = undefined) {
  const topology = new Topology();
  const clock = new VirtualClock();
  const errors = [];
  return {
    topology,
    clock,
    errors,
    /** Returns the flow, and a function that sends tuples into it and lets queues drain. */
    input(name = 'in') {
      let emit = (_) => {};
      const flow = topology.events((given) => {
        emit = given;
      }, name);
      const send = (...tuples) => {
        for (const tuple of tuples) emit(tuple);
        return clock.advance(0);
      };
      return [flow, send];
    },
    run: (options = {}) =>
      topology.run({
        clock,
        rewrites,
        onError: (oplet, error) => errors.push(`${oplet}: ${error.message}`),
        ...options,
      }),
  };
}

export function collect(flow) {
  const tuples = [];
  flow.sink((tuple) => tuples.push(tuple), 'out');
  return tuples;
}

/** What a pipeline makes of some tuples, sent together. */
export async function through(build, tuples, rewrites = undefined) {
  const { input, run } = bench(rewrites);
  const [flow, send] = input();
  const seen = collect(build(flow));
  const job = run();
  await send(...tuples);
  job.stop();
  return seen;
}

export const upTo = (count) => Array.from({ length: count }, (_, index) => index);
