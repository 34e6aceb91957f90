import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer, text } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { onTestFinished, vi } from 'vitest';
import { AlarmHistory } from '../../../src/alarms/history.ts';
import { loadAlerts } from '../../../src/alerts/alerts.ts';
import { Channel } from '../../../src/alerts/channel.ts';
import { acceptAlarmRequests } from '../../../src/rpc/alarm-requests.ts';
import { Requests } from '../../../src/rpc/requests.ts';
import { Disk } from '../disk.ts';
import { input, startGateway } from '../room/rig.ts';

export const SATURDAY_NIGHT_MS = Date.parse('2027-01-16T23:00Z');

const { send } = Channel.prototype;
/** The exchanges that are under way. Virtual time waits for them, or each would run out of time. */
const exchanges = new Set<Promise<unknown>>();

function watchExchanges() {
  vi.spyOn(Channel.prototype, 'send').mockImplementation(function (message) {
    const exchange = send.call(this, message);
    exchanges.add(exchange);
    void exchange.then(() => exchanges.delete(exchange));
    return exchange;
  });
  onTestFinished(() => Channel.prototype.send.mockRestore?.());
}

/** An HTTP server on loopback. Its `status` is a number, `cut` to drop the link, or `hung` never to answer. */
export async function startHttp(create = createServer) {
  const server = create(async (request, response) => {
    const body = await text(request);
    const { method, url: path, headers } = request;
    const seen = { method, path, headers, body: body && JSON.parse(body) };
    http.requests.push(seen);
    if (http.status === 'cut') return void request.socket.destroy();
    if (http.status === 'hung') return http.onHang();
    if (http.status === 200) http.taken.push(seen.body);
    response.writeHead(http.status, { location: '/elsewhere' }).end(`You asked for ${path}`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const url = `http://127.0.0.1:${server.address().port}/`;
  const http = { url, close, requests: [], taken: [], status: 200 as number | string, onHang() {} };
  return http;
}

export async function startSmtp({ password = undefined, ...options } = {}) {
  const refusal = (responseCode, message) => Object.assign(new Error(message), { responseCode });
  const server = new SMTPServer({
    disabledCommands: options.key ? [] : ['STARTTLS'],
    authOptional: password === undefined,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: (login, _, done) =>
      login.password === password
        ? done(null, { user: login.username })
        : done(refusal(535, `Not ${login.password}`)),
    onMailFrom: (_, __, done) => done(smtp.isDown ? refusal(451, 'Try later') : undefined),
    onRcptTo: ({ address }, _, done) =>
      done(address.startsWith('gone') ? refusal(550, 'Unknown') : undefined),
    async onData(stream, { envelope, secure }, done) {
      const recipients = envelope.rcptTo.map(({ address }) => address);
      smtp.mails.push({ ...(await PostalMime.parse(await buffer(stream))), recipients, secure });
      done();
    },
    ...options,
  }).on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const url = `${options.secure ? 'smtps' : 'smtp'}://127.0.0.1:${server.server.address().port}`;
  const smtp = {
    mails: [],
    isDown: false,
    channel: { driver: 'email', url, from: 'gateway@example.org', to: ['caretaker@example.org'] },
  };
  return smtp;
}

/** A gateway named `east` with a fire input, real SQLite and its alerts, in virtual time. Rooms map to their labels. */
export async function startAlerts(
  alerts,
  { labels = { b12: 'Owls' }, disk = new Disk(), folder = '.', ...options } = {},
) {
  watchExchanges();
  const names = Object.keys(labels);
  const rooms = Object.fromEntries(
    names.map((name) => [
      name,
      {
        label: labels[name],
        sensors: { wall: { driver: 'mqtt', topic: name, fields: { batteryLow: 'battery_low' } } },
        comfort: { heatToC: 10, setbackC: 10 },
      },
    ]),
  );
  const outdoor = { sensors: { panel: { ...input('fire') } } };
  const web = { publicName: 'air.example.org' };
  const lines = [];
  const log = { info: (line) => lines.push(line), warn: (line) => lines.push(line) };
  const rig = await startGateway({
    disk,
    log,
    site: { gateway: 'east', alerts, outdoor, web, rooms },
    ...options,
  });
  const { gateway, clock } = rig;
  const alarms = new AlarmHistory(gateway, 'east', clock);
  const requests = new Requests();
  acceptAlarmRequests(requests, alarms);
  const stop =
    gateway.site.alerts &&
    (await loadAlerts(gateway.site.alerts, folder))({ gateway, clock, log, alarms, requests });
  onTestFinished(() => stop?.());

  /** Tests change these. */
  const air = Object.fromEntries(names.map((name) => [name, { temperature: 21 }]));
  const state = { fire: false };
  let readings = 0;
  /** Moves time on, in steps that are shorter than a channel's time limit. */
  async function pass(seconds, { waits = true } = {}) {
    for (let left = seconds; left > 0; left -= 5) {
      if (left === seconds || left % 60 === 0) {
        readings += 1;
        const wobble = readings % 2;
        for (const [name, { temperature, ...rest }] of Object.entries(air))
          rig.send({ [name]: { co2: 500 + 40 * wobble, temperature: temperature + 0.3 * wobble, ...rest } });
        rig.send({ fire: state.fire });
      }
      await clock.advance(Math.min(left, 5) * 1000);
      while (waits && exchanges.size > 0) {
        await Promise.all(exchanges);
        await clock.advance(0);
      }
    }
  }
  return {
    ...rig,
    history: alarms,
    requests,
    disk,
    lines,
    air,
    stop,
    pass,
    minutes: (count) => pass(count * 60),
    setFire(isOn) {
      state.fire = isOn;
      rig.send({ fire: isOn });
    },
  };
}
