import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { HttpBindings } from '@hono/node-server';
import type { Context, Next } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { InputError } from '../common/errors.ts';
import { readAtMost } from '../common/read-at-most.ts';

const MAX_BODY_BYTES = 4096;
const MIN_COMPRESSED_BYTES = 1400;

const SECURITY_HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
    ...['base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** A request that is turned down, with the status that says why. */
export class HttpError extends Error {
  constructor(
    readonly status: ContentfulStatusCode,
    message: string,
  ) {
    super(message);
  }
}

export interface WebEnv {
  Bindings: HttpBindings;
}

export type WebContext = Context<WebEnv>;

export const JSON_TYPE = 'application/json';

/** Answers with text that is already written out. */
export function typed(c: WebContext, type: string, body: string | Uint8Array<ArrayBuffer>): Response {
  return c.body(body, 200, { 'content-type': type });
}

/** Gives every answer its headers, a refusal too, and compresses all but downloads, which are streams. */
export async function finishAnswer(c: WebContext, next: Next): Promise<void> {
  await next();
  const { incoming } = c.env;
  const { status, headers } = c.res;
  const added = {
    ...SECURITY_HEADERS,
    vary: 'accept-encoding',
    'cache-control': headers.has('etag') ? 'no-cache' : 'no-store',
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
    // What is left of a refused body is not worth reading.
    ...(incoming.method === 'POST' && !incoming.complete && { connection: 'close' }),
  };
  for (const [name, value] of Object.entries(added)) headers.set(name, value);
  if (headers.has('content-disposition')) return;
  headers.set('content-type', `${headers.get('content-type')}; charset=utf-8`);
  if (!c.res.body || !incoming.headers['accept-encoding']?.includes('gzip')) return;
  const body = await c.res.arrayBuffer();
  const isLarge = body.byteLength >= MIN_COMPRESSED_BYTES;
  if (isLarge) headers.set('content-encoding', 'gzip');
  c.res = new Response(isLarge ? await promisify(gzip)(body) : body, { status, headers });
}

/** A form on another site cannot send this type, and a script there must first ask, and is refused. */
export async function readJson(c: WebContext, maxBytes = MAX_BODY_BYTES): Promise<unknown> {
  const { incoming } = c.env;
  if (incoming.headers['content-type']?.split(';')[0]?.trim().toLowerCase() !== JSON_TYPE)
    throw new HttpError(415, `Send JSON, with Content-Type: ${JSON_TYPE}.`);
  // The socket must outlive a body that is too long, to carry the refusal.
  const body = await readAtMost(incoming.iterator({ destroyOnReturn: false }), maxBytes);
  if (!body) throw new HttpError(413, `A body may have ${maxBytes} bytes at most.`);
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    throw new InputError('The body is not JSON.');
  }
}
