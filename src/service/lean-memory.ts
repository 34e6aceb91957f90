import { setFlagsFromString } from 'node:v8';
import { libc } from '../common/libc.ts';
import { type Clock, MINUTE_MS, SECOND_MS } from '../time/clock.ts';

const V8_FLAGS = [
  // Each room keeps its last sample and decision, from which V8 would learn to make them all in the old heap.
  '--no-allocation-site-pretenuring',
  // Left to itself, V8 either collects that heap every few seconds, or lets it grow fourfold.
  '--heap-growing-percent=100',
  // The young heap holds too little that lives to be worth waking other threads for.
  '--no-parallel-scavenge',
];

/** The first decisions should not wait while the C library is bound. */
const FIRST_TRIM_MS = 2 * SECOND_MS;
const TRIM_EVERY_MS = MINUTE_MS;
const MAX_KEPT_FREE_BYTES = 128 * 1024;

/** Call it once the service has started: after a change of flags, Node must compile its own modules anew. */
export function keepMemoryLean(clock: Clock): void {
  setFlagsFromString(V8_FLAGS.join(' '));
  clock.after(FIRST_TRIM_MS, () => trimRegularly(clock));
}

/** Each of V8's compiler threads frees megabytes at a time, which glibc would keep for good. */
function trimRegularly(clock: Clock): void {
  try {
    libc().trimMemory(MAX_KEPT_FREE_BYTES);
    clock.after(TRIM_EVERY_MS, () => trimRegularly(clock));
  } catch {
    // Without glibc or the optional package, the service is only a little larger.
  }
}
