import { rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

// Bundling cuts start-up to a third. Each command is its own chunk, so the service loads only its own code.
await build({
  entryPoints: { casement: 'src/cli/main.ts', 'sqlite-worker': 'src/store/sqlite/worker.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  minifyWhitespace: true,
  minifySyntax: true,
  // These find files beside themselves, or are optional.
  external: ['node-sqlite3-wasm', 'onoff', 'i2c-bus', 'serialport'],
  // The CommonJS builds of these cannot be bundled, or cannot be pruned.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js', rxjs: './node_modules/rxjs/dist/esm/index.js' },
  // Bundled CommonJS packages still call require for Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
