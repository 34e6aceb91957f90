import { hash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { dirname, extname, join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { InputError, messageOf } from '../common/errors.ts';
import { SECOND_MS } from '../time/clock.ts';
import { Access } from './access.ts';
import { apiRoutes } from './api.ts';
import { Downloads } from './evidence/downloads.ts';
import { finishAnswer, HttpError, typed, type WebContext, type WebEnv } from './http.ts';
import type { LastActivity, WebParts } from './listener.ts';
import { checkOrigin } from './origin.ts';
import { takeTurn } from './pace.ts';
import { ReaderThread } from './reader-thread.ts';
import type { WebSettings } from './settings.ts';

const REQUEST_TIMEOUT_MS = 10 * SECOND_MS;
const MAX_SILENCE_MS = 30 * SECOND_MS;
/** Requests of clients that have hung up count too. */
const MAX_REQUESTS_IN_HAND = 256;

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

function failure(error: unknown, c: WebContext): Response {
  const status = error instanceof HttpError ? error.status : error instanceof InputError ? 400 : 503;
  return c.json({ ok: false, error: messageOf(error) }, status);
}

/** Puts the checks and headers that every request gets around `groups`. */
function routerOf(settings: WebSettings, groups: Hono<WebEnv>[]): Hono<WebEnv> {
  const router = new Hono<WebEnv>().onError(failure).use(finishAnswer, (c, next) => {
    checkOrigin(c.env.incoming, settings);
    return next();
  });
  for (const group of groups) router.route('/', group);
  return router.all('*', (c) => {
    const methods = router.routes.filter(({ path, method }) => path === c.req.path && method !== 'ALL');
    const allowed = [...new Set(methods.map(({ method }) => method))];
    if (allowed.length === 0) throw new HttpError(404, 'There is nothing at this path.');
    c.header('allow', allowed.join(', '));
    throw new HttpError(405, `Use ${allowed.join(' or ')}.`);
  });
}

/** Speaks HTTP on the sockets that the listener hands it. */
export class App {
  private readonly server: Server;
  private readonly reader: ReaderThread;
  private readonly downloads: Downloads;
  private readonly answer: ReturnType<typeof getRequestListener>;
  private readonly busySockets = new Set<Socket>();

  static async open(settings: WebSettings, parts: WebParts, activity: LastActivity): Promise<App> {
    return new App(settings, parts, activity, await pageRoutes(parts));
  }

  private constructor(settings: WebSettings, parts: WebParts, activity: LastActivity, page: Hono<WebEnv>) {
    const access = new Access(settings, parts.gateway.store, parts.clock);
    this.reader = new ReaderThread(parts.source.history, parts.clock);
    this.downloads = new Downloads(parts.clock);
    const router = routerOf(settings, [
      apiRoutes(parts, activity, access, this.reader, this.downloads),
      page,
    ]);
    // Forecasts, alerts and a site's own code share this process, and keep Node's `Response`.
    this.answer = getRequestListener(router.fetch, { hostname: 'localhost', overrideGlobalObjects: false });
    this.server = createServer(
      { requestTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: REQUEST_TIMEOUT_MS / 2 },
      (request, response) => void this.serve(request, response).catch(() => response.destroy()),
    ).setTimeout(MAX_SILENCE_MS);
    // Node starts to time requests on this event, and this server never listens itself.
    this.server.emit('listening');
  }

  take(socket: Socket): void {
    if (socket.destroyed) return;
    this.server.emit('connection', socket.setNoDelay());
    socket.resume();
  }

  close(): Promise<void> {
    this.server.close();
    this.downloads.close();
    return this.reader.close();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { socket } = request;
    // No browser sends a request before its last is answered.
    if (this.busySockets.has(socket) || this.busySockets.size >= MAX_REQUESTS_IN_HAND)
      return void socket.destroy();
    this.busySockets.add(socket);
    try {
      await takeTurn();
      await this.answer(request, response);
    } finally {
      this.busySockets.delete(socket);
    }
  }
}

/** Serves the built page. All is read at once, so that no request ever names a file. */
async function pageRoutes({ gateway }: WebParts): Promise<Hono<WebEnv>> {
  const folder = dirname(createRequire(import.meta.url).resolve('#page'));
  const routes = new Hono<WebEnv>();
  const files = new Map<string, (c: WebContext) => Response>();
  for (const name of await readdir(folder)) {
    const body = await readFile(join(folder, name));
    const type = TYPES[extname(name)] ?? 'text/plain';
    const etag = `W/"${hash('sha256', body, 'base64url')}"`;
    const serve = (c: WebContext): Response => {
      c.header('etag', etag);
      const isKept = c.req.header('if-none-match') === etag;
      return isKept ? c.body(null, 304, { 'content-type': type }) : typed(c, type, body);
    };
    files.set(name, serve);
    routes.get(name === 'index.html' ? '/' : `/${name}`, serve);
  }
  return routes.get('/messages.js', (c) => files.get(`${gateway.site.language}.js`)?.(c) ?? c.notFound());
}
