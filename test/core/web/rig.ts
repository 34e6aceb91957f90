import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { AlarmHistory } from '../../../src/alarms/history.ts';
import { silentLog } from '../../../src/common/log.ts';
import { gatewayName } from '../../../src/config/site.ts';
import { liveSource } from '../../../src/gateway/live-source.ts';
import { Requests } from '../../../src/rpc/requests.ts';
import { WebListener } from '../../../src/web/listener.ts';
import { Disk } from '../disk.ts';
import { startGateway } from '../room/rig.ts';

export const PASSWORDS = [
  ['view', 'only looking'],
  ['control', 'fenêtre ouverte'],
];

/** With every header under the test's control, which `fetch` does not allow. */
export function ask(url, { method = 'GET', headers = {}, body = undefined } = {}) {
  return new Promise((resolve, reject) => {
    request(url, { method, headers, agent: false }, async (response) => {
      const answer = await text(response);
      const isJson = response.headers['content-type'].includes('json') && answer !== '';
      resolve({
        status: response.statusCode,
        headers: response.headers,
        body: isJson ? JSON.parse(answer) : answer,
      });
    })
      .on('error', reject)
      .end(body && Buffer.from(body));
  });
}

export function partsOf({ gateway, clock }) {
  const source = liveSource(gateway, clock, { timezone: 'UTC', cycleMs: gateway.site.cycleSeconds * 1000 });
  const alarms = new AlarmHistory(gateway, gatewayName(gateway.site), clock);
  return { gateway, alarms, requests: new Requests(), source, clock, log: silentLog, builtInNets: () => [] };
}

/** The page's server on loopback, over a real gateway and SQLite in virtual time. */
export async function startWeb({ settings = {}, parts = {}, disk = new Disk(), ...options } = {}) {
  const rig = await startGateway({ disk, ...options });
  const listener = new WebListener(
    { host: '127.0.0.1', port: 0, passwords: [], ...settings },
    { ...partsOf(rig), ...parts },
  );
  onTestFinished(() => listener.close());
  const url = await listener.listen();
  return Object.assign(Object.create(rig), {
    disk,
    listener,
    url,
    get: (path, headers = {}) => ask(url + path, { headers }),
    post: (path, body, headers = {}) =>
      ask(url + path, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...headers },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      }),
  });
}
