import { setFlagsFromString } from 'node:v8';

/**
 * Loads a module that brings in SQLite. The optimising WebAssembly compiler is turned off first, as it would keep
 * about 60 MB and gains SQLite nothing here. The flags are the whole process's, so the libraries leave them alone.
 */
export function withSqlite<Module>(load: () => Promise<Module>): Promise<Module> {
  setFlagsFromString('--liftoff-only --no-wasm-tier-up --no-wasm-dynamic-tiering');
  return load();
}
