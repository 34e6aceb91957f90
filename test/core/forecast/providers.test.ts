import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { checkForecast } from '../../../src/commissioning/check-forecast.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { followProvider } from '../../../src/forecast/follow.ts';
import { providerOf } from '../../../src/forecast/providers.ts';
import { forecast as extension } from '../../../src/service/extensions/forecast.ts';
import { HOUR_MS, MINUTE_MS } from '../../../src/time/clock.ts';
import { damagedJson, fuzzing, readOrRefuse } from '../../faults/damage.ts';
import { LOOPBACK } from '../../support/processes.ts';
import { Disk, tempFolder } from '../disk.ts';
import { startMqttRig } from '../remote/mqtt-rig.ts';
import { CALM, MONDAY_NOON_MS, OUTDOOR, STUFFY, startGateway } from '../room/rig.ts';

const KEY = 'sesame-0123456789';
const MET = { provider: 'met-norway', contact: 'caretaker@example.org' };
const OPEN_METEO = { provider: 'open-meteo', apiKey: KEY };
const location = { latitude: 50.812_345, longitude: 4.36 };
const TIMEOUT_MS = 15_000;

const timeOf = (hour) => new Date(MONDAY_NOON_MS + hour * HOUR_MS).toISOString();

function metAnswer(details = {}) {
  const usual = { air_temperature: 11, wind_speed: 4, wind_from_direction: 225, cloud_area_fraction: 0 };
  const timeseries = Array.from({ length: 62 }, (_, hour) => ({
    time: timeOf(hour),
    data: {
      instant: { details: { ...usual, ...(hour === 24 && { cloud_area_fraction: 100 }), ...details } },
      [hour < 60 ? 'next_1_hours' : 'next_6_hours']: {
        details: { precipitation_amount: hour === 1 ? 0.4 : 0 },
      },
    },
  }));
  return JSON.stringify({ type: 'Feature', properties: { timeseries } });
}

/** A provider of our own, on loopback. Tests replace `answer`. */
async function startProvider() {
  const provider = { requests: [], answer: (response) => response.end(metAnswer()) };
  const server = createServer((request, response) => {
    provider.requests.push({
      query: Object.fromEntries(new URL(request.url, 'http://x').searchParams),
      ...request.headers,
    });
    provider.answer(response, request);
  });
  await new Promise((resolve) => server.listen(0, LOOPBACK, resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(provider, { url: `http://${LOOPBACK}:${server.address().port}/forecast` });
}

async function start(options, server, { disk = undefined, wallMs = MONDAY_NOON_MS } = {}) {
  const lines = [];
  const log = { info: (line) => lines.push(line), warn: (line) => lines.push(line) };
  const site = { location, outdoor: OUTDOOR, forecast: { ...options, url: server.url } };
  const rig = await startGateway({ site, disk, wallMs });
  const { gateway } = rig;
  // Virtual time stands still while a real request is under way, and its time limit passes only when told to.
  const request = { ended: undefined, timeOut: undefined };
  const clock = {
    wallMs: () => rig.clock.wallMs(),
    monotonicMs: () => rig.clock.monotonicMs(),
    after(delayMs, action) {
      if (delayMs !== TIMEOUT_MS) return rig.clock.after(delayMs, action);
      const timer = {};
      Object.assign(request, {
        timeOut: action,
        ended: new Promise((cancel) => Object.assign(timer, { cancel })),
      });
      return timer;
    },
  };
  const provider = providerOf(gateway.site.forecast, gateway.site, '.', {});
  onTestFinished(followProvider(provider, { gateway, clock, log }, () => 0.5));
  return {
    ...rig,
    lines,
    request,
    hours: () => gateway.building.forecast.at(rig.clock.wallMs(), undefined),
    warning: () => rig.state().alarms.find(({ code }) => code === 'forecast-unavailable')?.message,
    async pass(minutes, messages = { roof: CALM }) {
      for (let minute = 0; minute < minutes; minute += 1) {
        await rig.run(1, messages);
        await request.ended;
        await rig.clock.advance(0);
      }
    },
  };
}

test('MET Norway is asked on its terms, and its cloud gives the sun', async () => {
  const server = await startProvider();
  const lastModified = 'Mon, 11 Jan 2027 11:30:00 GMT';
  server.answer = (response, { headers }) => {
    const times = { Date: 'Mon, 11 Jan 2027 12:00:00 GMT', Expires: 'Mon, 11 Jan 2027 14:00:00 GMT' };
    if (headers['if-modified-since'] === lastModified) return response.writeHead(304, times).end();
    response.writeHead(200, { ...times, 'Last-Modified': lastModified, 'Content-Encoding': 'gzip' });
    response.end(gzipSync(metAnswer()));
  };
  const rig = await start(MET, server);
  await rig.pass(120);
  expect(server.requests).toMatchObject([
    {
      query: { lat: '50.812', lon: '4.360' },
      'user-agent': expect.stringMatching(/^Casement\/.*caretaker@example.org/),
    },
  ]);
  const hours = rig.hours();
  expect(hours).toHaveLength(60);
  expect(hours[1]).toMatchObject({ temperature: 11, wind: 4, windDirection: 225, rain: 1 });
  // The sun is 17° high at noon, and full cloud lets a quarter through.
  expect([0, 12, 24].map((hour) => Math.round(hours[hour].sun / 20) * 20)).toEqual([260, 0, 60]);
  await rig.pass(20);
  expect(server.requests.map((request) => request['if-modified-since'])).toEqual([undefined, lastModified]);
  expect(rig.hours()).toBe(hours);
});

test("Open-Meteo's sun and rain belong to the hour before their time", async () => {
  const server = await startProvider();
  const hourly = {
    time: [0, 1, 2].map((hour) => MONDAY_NOON_MS / 1000 + hour * 3600),
    temperature_2m: [10, 11, 12],
    shortwave_radiation: [100, 200, null],
    wind_speed_10m: [1, 2, 3],
    wind_direction_10m: [360, 10, 20],
    precipitation: [0, 0, 1.2],
  };
  server.answer = (response) => response.end(JSON.stringify({ hourly }));
  const rig = await start(OPEN_METEO, server);
  await rig.pass(1);
  expect(server.requests[0].query).toMatchObject({
    apikey: KEY,
    wind_speed_unit: 'ms',
    timeformat: 'unixtime',
  });
  expect(rig.hours()).toEqual([
    { wallMs: MONDAY_NOON_MS, temperature: 10, sun: 200, wind: 1, windDirection: 360, rain: 0 },
    { wallMs: MONDAY_NOON_MS + HOUR_MS, temperature: 11, wind: 2, windDirection: 10, rain: 1 },
  ]);
});

test('an outage keeps the last forecast for 36 hours, backs off, is logged once and raises an alarm', async () => {
  const server = await startProvider();
  const rig = await start(MET, server);
  await rig.pass(1);
  const hours = rig.hours();
  server.answer = (response) => response.writeHead(503).end();
  await rig.pass(6 * 60);
  expect([rig.warning(), server.requests.length]).toEqual([undefined, 10]);
  await rig.pass(29 * 60);
  expect(rig.hours()).toBe(hours);
  expect(rig.warning()).toMatch(/cannot be reached/);
  await rig.pass(65);
  expect(rig.hours()).toBeUndefined();
  server.answer = (response) => response.end(metAnswer());
  await rig.pass(70);
  expect([rig.hours()?.length, rig.warning()]).toEqual([60, undefined]);
  expect(rig.lines).toEqual([expect.stringMatching(/status 503/), expect.stringMatching(/is back/)]);
});

test('a restart keeps the forecast, and does not ask before it has expired', async () => {
  const [server, disk] = [await startProvider(), new Disk()];
  await (await start(MET, server, { disk })).pass(3);
  const rig = await start(MET, server, { disk, wallMs: MONDAY_NOON_MS + 10 * MINUTE_MS });
  await rig.pass(45);
  expect([rig.hours().length, server.requests.length]).toEqual([60, 1]);
});

test('a provider that asks for a rest gets it', async () => {
  const server = await startProvider();
  server.answer = (response) => response.writeHead(429, { 'Retry-After': '7200' }).end();
  await (await start(MET, server)).pass(120);
  expect(server.requests).toHaveLength(1);
});

test.each([
  [(response, { url }) => response.writeHead(400).end(`{"reason":"${url}"}`), /status 400/],
  [(response) => response.end(KEY), /not JSON/],
  [(response) => response.end(`{"hourly":"${KEY}"}`), /no "hourly.time"/],
  [
    (response) => response.writeHead(200, { 'Content-Encoding': 'gzip' }).end(gzipSync(Buffer.alloc(2e7))),
    /over 1024 kB/,
  ],
  [(response) => response.destroy(), /cannot be reached/],
])('bad answer %# is named, and the key is not', async (answer, cause) => {
  const server = Object.assign(await startProvider(), { answer });
  const rig = await start(OPEN_METEO, server);
  await rig.pass(1);
  const { gateway, clock } = rig;
  const examination = {
    site: gateway.site,
    clock,
    configPath: 'site.json',
    environment: {},
    machine: { pathOf: String },
  };
  const status = { forecast: gateway.building.forecast.statusAt(clock.wallMs()) };
  const services = [{ is: 'stopped' }, { is: 'running', status }];
  const findings = await Promise.all(services.map((service) => checkForecast({ ...examination, service })));
  expect(findings).toMatchObject(Array(2).fill({ level: 'failure', message: expect.stringMatching(cause) }));
  expect(rig.lines).toEqual([expect.stringMatching(cause)]);
  expect(JSON.stringify([rig.lines, findings])).not.toContain(KEY.slice(0, 6));
});

test('an answer that never ends is given up', async () => {
  const server = await startProvider();
  const rig = await start(MET, server);
  server.answer = (response) => response.write('{', () => rig.request.timeOut());
  await rig.pass(1);
  expect(rig.lines).toEqual([expect.stringMatching(/no answer in 15 s/)]);
});

test('an absurd forecast leaves the last good one, and one far from the thermometer raises an alarm', async () => {
  const server = await startProvider();
  const rig = await start(MET, server);
  await rig.pass(1);
  server.answer = (response) => response.end(metAnswer({ air_temperature: 284 }));
  await rig.pass(70);
  expect(rig.hours()[0].temperature).toBe(11);
  server.answer = (response) => response.end(metAnswer({ air_temperature: 25 }));
  await rig.pass(7 * 60);
  expect(rig.warning()).toMatch(/far from the outdoor thermometer/);
});

test('a forecast neither lifts the wind limit nor sets one', async () => {
  const server = await startProvider();
  const calm = await start(MET, server);
  await calm.pass(5, { roof: { ...CALM, wind: 15 }, wall: STUFFY });
  expect(calm.state()).toMatchObject({ window: 0, mode: 'safety' });
  server.answer = (response) => response.end(metAnswer({ wind_speed: 30 }));
  const stormy = await start(MET, server);
  await stormy.pass(5, { roof: CALM, wall: STUFFY });
  expect(stormy.hours()[0].wind).toBe(30);
  expect(stormy.state().mode).toBe('auto');
  expect(stormy.state().window).toBeGreaterThan(0);
});

test('a topic gives a forecast, but not one that has lain retained for days', async () => {
  const mqtt = await startMqttRig();
  const { gateway } = await startGateway({
    site: { forecast: { provider: 'mqtt', topic: 'weather/forecast' } },
  });
  const from = (first) =>
    Array.from({ length: 96 }, (_, hour) => ({ time: timeOf(first + hour), temperature: 9 }));
  const hours = () => gateway.building.forecast.at(mqtt.clock.wallMs(), undefined);
  await mqtt.say('weather/forecast', from(-48), true);
  const lines = [];
  const startFollowing = await extension.load(gateway.site, '.');
  const stop = startFollowing({ ...mqtt, gateway, log: { warn: (line) => lines.push(line) } });
  await mqtt.settle();
  expect(hours()).toBeUndefined();
  await mqtt.say('weather/forecast', { forecast: from(0) });
  await mqtt.say('weather/forecast', from(-200));
  expect(hours()[0].wallMs).toBe(MONDAY_NOON_MS);
  expect(lines).toEqual([expect.stringMatching(/says nothing of the day/)]);
  stop();
  expect(hours()).toBeUndefined();
});

const siteWith = (json) =>
  parseSite(JSON.stringify({ ...json, rooms: { a: { sensors: { s: { driver: 'simulated' } } } } }), 'site');

test.each([
  [{ forecast: MET }, /needs the site's "location"/],
  [{ location, forecast: { provider: 'met-norway' } }, /contact.*email address/],
  [{ location, forecast: { ...MET, contact: 'a@b.c\r\nX: y' } }, /email address/],
  [{ location, forecast: { provider: 'met-norwey' } }, /Did you mean "met-norway"/],
  [{ location, forecast: { ...MET, url: 'file:///tmp/forecast' } }, /https/],
])('%j is refused', (json, problem) => {
  expect(() => siteWith(json)).toThrow(problem);
});

test('Open-Meteo needs a key, which may be in a file or the environment', () => {
  const folder = tempFolder();
  writeFileSync(join(folder, 'key'), `${KEY}\n`);
  const keyFrom = (options, environment = {}) => {
    const site = siteWith({ location, forecast: { provider: 'open-meteo', ...options } });
    return providerOf(site.forecast, site, folder, environment).url.searchParams.get('apikey');
  };
  expect(() => keyFrom({})).toThrow(/needs a key/);
  expect([keyFrom({ apiKeyFile: 'key' }), keyFrom({}, { CASEMENT_FORECAST_API_KEY: KEY })]).toEqual([
    KEY,
    KEY,
  ]);
});

const HOURS = [0, 1, 2];

test.each([
  [MET, { properties: { timeseries: JSON.parse(metAnswer()).properties.timeseries.slice(0, 3) } }],
  [
    OPEN_METEO,
    {
      hourly: {
        time: HOURS.map((hour) => Date.parse(timeOf(hour)) / 1000),
        temperature_2m: HOURS,
        shortwave_radiation: HOURS,
        wind_speed_10m: HOURS,
        wind_direction_10m: HOURS,
        precipitation: HOURS,
      },
    },
  ],
])('a damaged answer from $provider gives only numbers, or is refused', async (options, good) => {
  const { hoursFrom } = providerOf(options, { location, timezone: 'UTC' }, '.', {});
  expect(hoursFrom(good).length).toBeGreaterThan(1);
  const property = fc.asyncProperty(damagedJson(good), async (json) => {
    const hours = (await readOrRefuse(() => hoursFrom(json))) ?? [];
    expect(hours.flatMap(Object.values).filter((value) => !Number.isFinite(value))).toEqual([]);
  });
  await fc.assert(property, fuzzing(500));
});
