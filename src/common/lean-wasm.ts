import { setFlagsFromString } from 'node:v8';

/**
 * The optimising WebAssembly compiler would hold about 60 MB for good, and gains SQLite nothing here. Call this
 * before SQLite loads. The flags are the whole process's, so the libraries leave them alone.
 */
export function keepWasmLean(): void {
  setFlagsFromString('--liftoff-only --no-wasm-tier-up --no-wasm-dynamic-tiering');
}
