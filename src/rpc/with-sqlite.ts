import { keepWasmLean } from '../common/lean-wasm.ts';

/** Loads a module that brings SQLite onto a command's own thread. */
export function withSqlite<Module>(load: () => Promise<Module>): Promise<Module> {
  keepWasmLean();
  return load();
}
