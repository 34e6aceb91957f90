import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { LANGUAGES } from '../src/language/locales.ts';

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((file) => `src/${file}`);
const entriesOf = (pattern: RegExp, nameOf: (file: string) => string): Record<string, string> =>
  Object.fromEntries(sources.filter((file) => pattern.test(file)).map((file) => [nameOf(file), file]));

const libraries = entriesOf(/^src\/[^/]+\/index\.ts$/, (file) => basename(dirname(file)));
const workers = entriesOf(/-worker\.ts$/, (file) => basename(file, '.ts'));

const common: BuildOptions = {
  bundle: true,
  splitting: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  logLevel: 'warning',
};

rmSync('dist', { recursive: true, force: true });

// Bundling cuts start-up to a third. Each command is its own chunk, so the service loads only its own code.
await build({
  ...common,
  entryPoints: { casement: 'src/cli/main.ts', 'sqlite-worker': 'src/store/sqlite/worker.ts', ...workers },
  outdir: 'dist',
  minifyWhitespace: true,
  minifySyntax: true,
  // These find files beside themselves, or are optional.
  external: ['node-sqlite3-wasm', ...Object.keys(manifest.optionalDependencies)],
  alias: {
    // The CommonJS builds of these cannot be bundled, or cannot be pruned.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    rxjs: './node_modules/rxjs/dist/esm/index.js',
    // The MQTT client brings these copies of Node's own for the sake of browsers.
    'readable-stream': 'node:stream',
    'worker-timers': 'node:timers',
    debug: './scripts/no-debug.cjs',
  },
  // Bundled CommonJS packages still call require for Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
});

/** The page is written against English, and gets the site's language from the gateway in its place. */
const siteMessages: Plugin = {
  name: 'site-messages',
  setup: (page) =>
    page.onResolve({ filter: /^\.\/messages\/en\.ts$/ }, () => ({ path: './messages.js', external: true })),
};
const pageFiles = ['main.tsx', 'style.css', 'index.html', 'icon.svg'];

// The engineers' view is a chunk of its own, so that only they fetch the layout library.
await build({
  ...common,
  entryPoints: [...pageFiles, ...LANGUAGES.map((language) => `messages/${language}.ts`)].map(
    (file) => `src/web/page/${file}`,
  ),
  entryNames: '[name]',
  charset: 'utf8',
  plugins: [siteMessages],
  outdir: 'dist/page',
  platform: 'browser',
  target: 'es2020',
  minify: true,
  loader: { '.html': 'copy', '.svg': 'copy' },
});

// The libraries leave packages out, so that they share the user's own rxjs.
await build({ ...common, entryPoints: libraries, outdir: 'dist/lib', packages: 'external' });
execFileSync('tsc', ['--project', 'tsconfig.lib.json'], { stdio: 'inherit' });
