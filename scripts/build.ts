import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };
import { LANGUAGES } from '../src/language/locales.ts';
import { NOTICES_FILE, noticesFor } from './licences.ts';

const COMMAND_LINE = 'src/cli/main.ts';
const COMMANDS = 'src/cli/program.ts';
const RUN_COMMAND = 'src/cli/service/run.ts';
const SERVICE = 'src/service/service.ts';

const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((file) => `src/${file}`);
const entriesOf = (pattern: RegExp, nameOf: (file: string) => string): Record<string, string> =>
  Object.fromEntries(sources.filter((file) => pattern.test(file)).map((file) => [nameOf(file), file]));

const libraries = entriesOf(/^src\/[^/]+\/index\.ts$/, (file) => basename(dirname(file)));
const { 'history-worker': storageThread, ...workers } = entriesOf(/-worker\.ts$/, (file) =>
  basename(file, '.ts'),
);

const common: BuildOptions = {
  bundle: true,
  splitting: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  logLevel: 'warning',
};

const bundledFiles: string[] = [];

async function bundle(options: BuildOptions): Promise<void> {
  const { metafile } = await build({ ...options, metafile: true });
  bundledFiles.push(...Object.keys(metafile.inputs));
}

rmSync('dist', { recursive: true, force: true });

const program: BuildOptions = {
  ...common,
  outdir: 'dist',
  minify: true,
  // These find files beside themselves, or are optional.
  external: ['node-sqlite3-wasm', ...Object.keys(manifest.optionalDependencies)],
  alias: {
    // The CommonJS builds of these cannot be bundled, or cannot be pruned.
    'jsonc-parser': 'jsonc-parser/lib/esm/main.js',
    rxjs: './node_modules/rxjs/dist/esm/index.js',
    // The MQTT client brings these copies of Node's own for the sake of browsers.
    'readable-stream': 'node:stream',
    'worker-timers': 'node:timers',
    // These two cost the MQTT parser most of its time.
    bl: './scripts/byte-queue.cts',
    debug: './scripts/no-debug.cjs',
  },
  // Bundled CommonJS packages still call require for Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
};

/** The service has a build of its own, so that what other commands share with it does not cut it into pieces. */
const serviceApart: Plugin = {
  name: 'service-apart',
  setup: (commands) =>
    commands.onResolve({ filter: /^\.\/run\.ts$/ }, ({ resolveDir }) =>
      relative('.', join(resolveDir, 'run.ts')) === RUN_COMMAND
        ? { path: './service.js', external: true }
        : undefined,
    ),
};

/**
 * esbuild makes a chunk for each set of on-demand parts that share code, and Node is slow to load many files. Here
 * each part imports `core`, which is in memory by then, so all that `core` needs stays in one chunk.
 */
const inOneChunk = (core: string): Plugin => ({
  name: 'in-one-chunk',
  setup(parts) {
    parts.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) => {
      const part = relative('.', join(resolveDir, path));
      return kind === 'dynamic-import' && part !== core ? { path: part, namespace: 'part' } : undefined;
    });
    parts.onLoad({ filter: /./, namespace: 'part' }, ({ path }) => ({
      contents: `import './${core}'; export * from './${path}';`,
      resolveDir: '.',
    }));
  },
});

// Bundling cuts start-up to a third. Each command is its own chunk, so it loads only its own code.
await bundle({
  ...program,
  entryPoints: { casement: COMMAND_LINE },
  plugins: [serviceApart, inOneChunk(COMMANDS)],
});
await bundle({ ...program, entryPoints: { service: RUN_COMMAND }, plugins: [inOneChunk(SERVICE)] });
await bundle({ ...program, entryPoints: { 'sqlite-worker': 'src/store/sqlite/worker.ts', ...workers } });
// Every start waits for the storage thread. As one CommonJS file, it spares the time and memory of a second ES loader.
await bundle({
  ...program,
  entryPoints: [storageThread as string],
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  splitting: false,
  banner: {},
});

/** The page is written against English, and gets the site's language from the gateway in its place. */
const siteMessages: Plugin = {
  name: 'site-messages',
  setup: (page) =>
    page.onResolve({ filter: /^\.\/messages\/en\.ts$/ }, () => ({ path: './messages.js', external: true })),
};
const pageFiles = ['main.tsx', 'style.css', 'index.html', 'icon.svg'];

// The engineers' view is a chunk of its own, so that only they fetch the layout library.
await bundle({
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
await bundle({ ...common, entryPoints: libraries, outdir: 'dist/lib', packages: 'external' });
writeFileSync(NOTICES_FILE, noticesFor(bundledFiles));
execFileSync('tsc', ['--project', 'tsconfig.lib.json'], { stdio: 'inherit' });
