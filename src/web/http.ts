import type { IncomingMessage, ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { InputError } from '../common/errors.ts';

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
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export interface HttpReply {
  status?: number;
  type: string;
  body: string | Buffer;
  /** Lets a browser keep the body, and ask next time only whether it has changed. */
  etag?: string;
}

export const JSON_TYPE = 'application/json';

export function json(value: unknown, status = 200): HttpReply {
  return { status, type: JSON_TYPE, body: JSON.stringify(value) };
}

export async function send(
  request: IncomingMessage,
  response: ServerResponse,
  reply: HttpReply,
): Promise<void> {
  const { status = 200, type, body, etag } = reply;
  const headers = {
    ...SECURITY_HEADERS,
    'content-type': `${type}; charset=utf-8`,
    vary: 'accept-encoding',
    ...(etag ? { etag, 'cache-control': 'no-cache' } : { 'cache-control': 'no-store' }),
    ...(status === 401 && { 'www-authenticate': 'Bearer' }),
    // What is left of a refused body is not worth reading.
    ...(request.method === 'POST' && !request.complete && { connection: 'close' }),
  };
  if (etag && request.headers['if-none-match'] === etag) response.writeHead(304, headers).end();
  else if (body.length < MIN_COMPRESSED_BYTES || !request.headers['accept-encoding']?.includes('gzip'))
    response.writeHead(status, headers).end(body);
  else
    response.writeHead(status, { ...headers, 'content-encoding': 'gzip' }).end(await promisify(gzip)(body));
}

/** A form on another site cannot send this type, and a script there must first ask, and is refused. */
export async function readJson(request: IncomingMessage): Promise<unknown> {
  if (request.headers['content-type']?.split(';')[0]?.trim().toLowerCase() !== JSON_TYPE)
    throw new HttpError(415, `Send JSON, with Content-Type: ${JSON_TYPE}.`);
  let body = Buffer.alloc(0);
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    body = Buffer.concat([body, chunk]);
    if (body.length > MAX_BODY_BYTES)
      throw new HttpError(413, `A body may have ${MAX_BODY_BYTES} bytes at most.`);
  }
  try {
    return JSON.parse(String(body));
  } catch {
    throw new InputError('The body is not JSON.');
  }
}
