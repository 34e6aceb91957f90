import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { makeCertificate } from './certificates.ts';
import { LOOPBACK, temporaryFolder } from './processes.ts';

/** Puts TLS in front of a page, under a folder, and passes the Host header on. Returns the address to visit. */
export async function startTlsProxy(port: number): Promise<string> {
  const folder = temporaryFolder();
  await makeCertificate(folder, 'proxy');
  const [cert, key] = ['crt', 'key'].map((end) => readFileSync(join(folder, `proxy.${end}`)));
  const server = createServer({ cert, key }, (asked, answer) => {
    const headers = { ...asked.headers, 'x-forwarded-proto': 'https' };
    const path = asked.url?.replace(/^\/air/, '');
    const passed = request(
      { host: LOOPBACK, port, path, method: asked.method, headers, agent: false },
      (got) => got.pipe(answer.writeHead(got.statusCode ?? 502, got.headers)),
    );
    asked.pipe(passed.on('error', () => answer.destroy()));
  });
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, LOOPBACK), 'listening');
  return `https://${LOOPBACK}:${server.address().port}/air/`;
}
