import { expect, test } from 'vitest';
import { MINUTE_MS } from '../../../src/time/clock.ts';
import { SATURDAY_NIGHT_MS, startAlerts, startHttp } from './rig.ts';

const manyRooms = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`b${12 + index}`, `Class ${index + 1}`]));
const eventsOf = ({ alarms }) => alarms.map(({ room, code, event }) => `${room} ${code} ${event}`);

async function withWebhook(options = {}) {
  const http = await startHttp();
  const alerts = { office: { driver: 'webhook', url: http.url } };
  return { http, alerts, rig: await startAlerts(alerts, options) };
}

async function withPhone(options = {}, channel = {}) {
  const http = await startHttp();
  const alerts = { phone: { driver: 'ntfy', url: `${http.url}school`, ...channel } };
  const titles = () => http.taken.map(({ title }) => title);
  return { http, alerts, titles, rig: await startAlerts(alerts, options) };
}

test('a webhook is told of a fire within a second, and of its clearing', async () => {
  const { http, rig } = await withWebhook({ wallMs: SATURDAY_NIGHT_MS });
  await rig.minutes(2);
  expect(http.requests).toEqual([]);
  rig.setFire(true);
  await rig.pass(1);
  expect(http.taken).toMatchObject([
    {
      gateway: 'east',
      time: '2027-01-16T23:02:00.250Z',
      alarms: [
        {
          room: 'b12',
          label: 'Owls',
          code: 'fire',
          event: 'raised',
          message: 'The fire input is on. Follow the fire plan, and check the fire panel.',
          link: 'https://air.example.org/#room?room=b12',
        },
      ],
    },
  ]);
  rig.setFire(false);
  await rig.minutes(30);
  expect(http.taken.map(eventsOf)).toEqual([['b12 fire raised'], ['b12 fire cleared']]);
});

test('one cause in forty rooms is one message, and so is its clearing', async () => {
  const { http, titles, rig } = await withPhone({ labels: manyRooms(40) });
  await rig.minutes(1);
  rig.setFire(true);
  await rig.minutes(2);
  rig.setFire(false);
  await rig.minutes(20);
  expect(titles()).toEqual(['FIRE ALARM: All rooms (east)', 'Cleared: All rooms (east)']);
  expect(http.taken[0]).toMatchObject({
    topic: 'school',
    priority: 5,
    click: 'https://air.example.org/#alarms',
  });
});

test('rooms that freeze one after another are gathered, and none is left out', async () => {
  const { http, rig } = await withPhone({ labels: manyRooms(10) });
  for (const air of Object.values(rig.air)) {
    air.temperature = 4;
    await rig.minutes(1);
  }
  await rig.minutes(15);
  expect(http.taken).toHaveLength(2);
  const told = http.taken.map(({ message }) => message).join();
  for (const label of Object.values(manyRooms(10))) expect(told).toMatch(new RegExp(`${label}[,:]`));
});

test('at night a frost goes at once, and a low battery waits for Monday morning', async () => {
  const { http, rig } = await withPhone({ wallMs: Date.parse('2027-01-18T06:00Z') });
  rig.air.b12 = { temperature: 21, battery_low: true };
  await rig.minutes(10);
  expect(rig.alarms()).toEqual(['battery-low']);
  rig.air.b12.temperature = 4;
  await rig.minutes(4);
  expect(http.taken).toMatchObject([{ title: 'Alarm: Owls (east)', priority: 4 }]);
  expect(http.taken[0].message).toMatch(
    /^Owls: The room fell below \d+ °C\. Check its heating\. It began Mon,? 18 Jan, 06:1\d\.\n\nhttps:\/\/air.example.org\/#room\?room=b12$/,
  );
  const hasBattery = () => http.taken.some(({ message }) => message.includes('low battery'));
  await rig.minutes(105);
  expect(hasBattery()).toBe(false);
  await rig.minutes(2);
  expect(hasBattery()).toBe(true);
});

test('an alarm that comes and goes for hours makes four messages, and the last is true', async () => {
  const { http, rig } = await withWebhook();
  for (let round = 0; round < 12; round++) {
    rig.air.b12.temperature = 4;
    await rig.minutes(5);
    rig.air.b12.temperature = 21;
    await rig.minutes(15);
  }
  expect(rig.history.saved.episodes.filter(({ code }) => code === 'frost')).toHaveLength(12);
  await rig.minutes(240);
  expect(http.taken.flatMap(eventsOf)).toEqual(
    ['raised', 'cleared', 'raised', 'cleared'].map((event) => `b12 frost ${event}`),
  );
});

test('the rate limit delays news and drops none, and every fire passes it', async () => {
  const { http, rig } = await withWebhook({ labels: manyRooms(45) });
  await rig.minutes(1);
  for (const air of Object.values(rig.air)) {
    air.battery_low = true;
    await rig.pass(15);
  }
  // The burst is 30, and one more is earned in each of the eleven minutes.
  expect(http.taken.length).toBeGreaterThan(30);
  expect(http.taken.length).toBeLessThanOrEqual(41);
  rig.setFire(true);
  await rig.pass(1);
  expect(http.taken.at(-1).title).toBe('FIRE ALARM: All rooms (east)');
  await rig.minutes(2);
  expect(http.taken.flatMap(eventsOf).filter((event) => event.includes('battery'))).toHaveLength(45);
});

test('a fire that returns is told each time, though its clearing is held back', async () => {
  const { titles, rig } = await withPhone();
  for (let round = 0; round < 8; round++) {
    rig.setFire(true);
    await rig.minutes(1);
    rig.setFire(false);
    await rig.minutes(12);
  }
  await rig.minutes(30);
  expect(titles().filter((title) => title.startsWith('FIRE'))).toHaveLength(8);
  expect(titles().filter((title) => title.startsWith('Cleared'))).toHaveLength(2);
  expect(titles().at(-1)).toMatch(/^Cleared/);
});

test('an alarm that came and went in an outage arrives after a crash, with its true times', async () => {
  const { http, alerts, rig } = await withWebhook();
  http.status = 'cut';
  rig.air.b12.temperature = 4;
  await rig.minutes(2);
  rig.air.b12.temperature = 21;
  await rig.minutes(10);
  expect(http.requests.length).toBeGreaterThan(3);

  http.status = 200;
  const next = await startAlerts(alerts, { disk: rig.disk, wallMs: rig.clock.wallMs() + MINUTE_MS });
  await next.minutes(10);
  expect(http.taken.map(eventsOf)).toEqual([['b12 frost raised', 'b12 frost cleared']]);
  expect(http.taken[0].alarms[0]).toEqual(http.requests[0].body.alarms[0]);
  expect(http.taken[0].alarms[1].time).toMatch(/T12:0[2-5]/);
});

test('a fire is on disk before it is told, and one that was told is not told again after a crash', async () => {
  const { http, alerts, rig } = await withWebhook();
  http.status = 'hung';
  const hung = new Promise((resolve) => {
    http.onHang = resolve;
  });
  rig.setFire(true);
  await rig.pass(1, { waits: false });
  await hung;

  http.status = 200;
  const second = await startAlerts(alerts, { disk: rig.disk, wallMs: rig.clock.wallMs() });
  rig.stop();
  second.setFire(true);
  await second.pass(1);
  expect(http.taken.map(({ alarms }) => alarms)).toEqual([http.requests[0].body.alarms]);

  const third = await startAlerts(alerts, { disk: rig.disk, wallMs: second.clock.wallMs() });
  third.setFire(true);
  await third.minutes(10);
  expect(http.taken).toHaveLength(1);
});

test.each(['failing', 'hung'])('a fire is told though the disk is %s', async (fault) => {
  const { http, rig } = await withWebhook();
  await rig.minutes(1);
  rig.disk.fault = fault;
  rig.setFire(true);
  await rig.pass(2);
  expect(http.taken.map(eventsOf)).toEqual([['b12 fire raised']]);
});

test('what was owed is still sent when the disk comes up only after the start', async () => {
  const { http, alerts, rig } = await withWebhook();
  http.status = 503;
  rig.air.b12.temperature = 4;
  await rig.minutes(3);
  http.status = 200;
  rig.disk.fault = 'failing';
  const next = await startAlerts(alerts, { disk: rig.disk, wallMs: rig.clock.wallMs() });
  await next.minutes(2);
  rig.disk.fault = undefined;
  await next.minutes(3);
  expect(http.taken.flatMap(eventsOf)).toEqual(
    expect.arrayContaining(['b12 frost raised', 'b12 frost cleared']),
  );
  expect(next.history.saved.episodes.map(({ code }) => code)).toEqual(['frost', 'storage-fault']);
});

test('a fire does not wait behind a message that hangs', async () => {
  const { http, rig } = await withWebhook();
  http.status = 'hung';
  const hung = new Promise((resolve) => {
    http.onHang = resolve;
  });
  rig.air.b12.battery_low = true;
  await rig.pass(15, { waits: false });
  await hung;
  http.status = 200;
  rig.setFire(true);
  await rig.pass(1);
  expect(http.taken.map(eventsOf)).toEqual([['b12 fire raised'], ['b12 battery-low raised']]);
});

test('a date that is set back holds up no alert', async () => {
  const { titles, rig } = await withPhone({ labels: manyRooms(2) });
  rig.air.b12.temperature = 4;
  await rig.minutes(4);
  rig.clock.stepWall(-365 * 24 * 60 * MINUTE_MS);
  rig.air.b13.temperature = 4;
  await rig.minutes(4);
  expect(titles()).toEqual(['Alarm: Class 1 (east)', 'Alarm: Class 2 (east)']);
});

test('a channel that keeps failing raises an alarm, which the others carry, and shows no secret', async () => {
  const [good, bad] = [await startHttp(), await startHttp()];
  bad.status = 403;
  const rig = await startAlerts({
    office: { driver: 'webhook', url: good.url },
    phone: { driver: 'ntfy', url: `${bad.url}hush-topic`, token: 'hush-token' },
  });
  rig.air.b12.battery_low = true;
  await rig.minutes(14);
  expect(rig.alarms()).toEqual(['battery-low']);
  await rig.minutes(6);
  expect(good.taken.at(-1).message).toMatch(
    /^Owls: Alert channel phone does not work\. Its server refuses\./,
  );
  expect(rig.lines.filter((line) => line.includes('status 403'))).toHaveLength(1);
  expect(JSON.stringify([rig.lines, good.taken, rig.gateway.states])).not.toContain('hush');

  bad.status = 200;
  await rig.minutes(4);
  expect(bad.taken[0].message).toContain('low battery');
  expect(rig.alarms()).toEqual(['battery-low']);
});

test('the summary comes once, on Monday morning', async () => {
  const { http, alerts, titles, rig } = await withPhone(
    { wallMs: Date.parse('2027-01-18T07:00Z') },
    { weeklySummary: true },
  );
  rig.air.b12.temperature = 4;
  await rig.minutes(5);
  rig.air.b12.temperature = 21;
  await rig.minutes(54);
  expect(titles()).toEqual(['Alarm: Owls (east)', 'Cleared: Owls (east)']);
  await rig.minutes(2);
  await (await startAlerts(alerts, { disk: rig.disk, wallMs: rig.clock.wallMs() })).minutes(5);
  expect(titles().slice(2)).toEqual(["The week's alarms (east)"]);
  expect(http.taken[2].message).toMatch(
    /^1 alarm began in the last seven days\. Still on: none\.\n\n.*Owls: “The room fell/,
  );
});

test('a heartbeat goes every five minutes, and stops when control does', async () => {
  const http = await startHttp();
  const rig = await startAlerts({ pulse: { driver: 'heartbeat', url: `${http.url}ping/1` } });
  await rig.minutes(20);
  expect(http.requests).toMatchObject(Array(4).fill({ method: 'GET', path: '/ping/1', body: '' }));
  rig.gateway.halt();
  await rig.minutes(20);
  expect(http.requests).toHaveLength(4);
});
