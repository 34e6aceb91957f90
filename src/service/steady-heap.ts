import { setFlagsFromString } from 'node:v8';

/**
 * Each room keeps its last sample and decision, from which V8 would learn to make them all in the old heap. It
 * would then either collect that every few seconds, or let it grow fourfold.
 */
export function keepHeapSteady(): void {
  setFlagsFromString('--no-allocation-site-pretenuring --heap-growing-percent=50');
}
