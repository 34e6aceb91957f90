import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import { dirname, extname, join } from 'node:path';
import { InputError, messageOf } from '../common/errors.ts';
import { SECOND_MS } from '../time/clock.ts';
import { Access } from './access.ts';
import { type ApiRoute, routesOf } from './api.ts';
import { ChartThread } from './chart-thread.ts';
import { HttpError, type HttpReply, json, send } from './http.ts';
import type { LastActivity, WebParts } from './listener.ts';
import { checkOrigin } from './origin.ts';
import { takeTurn } from './pace.ts';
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

function failure(error: unknown): HttpReply {
  const status = error instanceof HttpError ? error.status : error instanceof InputError ? 400 : 503;
  return json({ ok: false, error: messageOf(error) }, status);
}

/** Speaks HTTP on the sockets that the listener hands it. */
export class App {
  private readonly server: Server;
  private readonly charts: ChartThread;
  private readonly routes: Map<string, ApiRoute>;
  private readonly busySockets = new Set<Socket>();

  static async open(settings: WebSettings, parts: WebParts, activity: LastActivity): Promise<App> {
    return new App(settings, parts, activity, await readPageFiles());
  }

  private constructor(
    private readonly settings: WebSettings,
    parts: WebParts,
    activity: LastActivity,
    files: Map<string, HttpReply>,
  ) {
    const access = new Access(settings, parts.gateway.store, parts.clock);
    this.charts = new ChartThread(parts.source.history, parts.clock);
    this.routes = routesOf(parts, activity, access, this.charts);
    for (const [path, file] of files) this.routes.set(path, { method: 'GET', answer: () => file });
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
    return this.charts.close();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { socket } = request;
    // No browser sends a request before its last is answered.
    if (this.busySockets.has(socket) || this.busySockets.size >= MAX_REQUESTS_IN_HAND)
      return void socket.destroy();
    this.busySockets.add(socket);
    try {
      await takeTurn();
      await send(request, response, await this.answer(request, response).catch(failure));
    } finally {
      this.busySockets.delete(socket);
    }
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<HttpReply> {
    checkOrigin(request, this.settings);
    const url = URL.parse(request.url ?? '', 'http://localhost');
    const route = url && this.routes.get(url.pathname);
    if (!route) throw new HttpError(404, 'There is nothing at this path.');
    if ((request.method === 'HEAD' ? 'GET' : request.method) !== route.method) {
      response.setHeader('allow', route.method);
      throw new HttpError(405, `Use ${route.method}.`);
    }
    return route.answer(request, url.searchParams);
  }
}

/** Reads the built page, by URL path. All is read at once, so that no request ever names a file. */
async function readPageFiles(): Promise<Map<string, HttpReply>> {
  const folder = dirname(createRequire(import.meta.url).resolve('#page'));
  const files = new Map<string, HttpReply>();
  for (const name of await readdir(folder)) {
    const body = await readFile(join(folder, name));
    const etag = `W/"${createHash('sha256').update(body).digest('base64url')}"`;
    files.set(name === 'index.html' ? '/' : `/${name}`, {
      type: TYPES[extname(name)] ?? 'text/plain',
      body,
      etag,
    });
  }
  return files;
}
