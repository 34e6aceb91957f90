import { expect, test } from 'vitest';
import { parseSite } from '../../../src/config/read-site.ts';
import { isSameSite } from '../../../src/config/same-site.ts';
import { readSiteOnThread } from '../../../src/config/site-thread.ts';
import { plansOf } from '../../../src/reports/room-plan.ts';
import { packPlans, unpackPlans } from '../../../src/reports/saved-plans.ts';

function siteText(lastHoliday = '2027-05-03') {
  const usual = {
    sensors: { wall: { driver: 'simulated' } },
    schedule: [{ days: ['mon'], from: '08:00', to: '16:00' }],
    holidays: [{ from: '2027-02-15' }, { from: lastHoliday }],
  };
  const rooms = {
    a: { template: 'usual' },
    b: { template: 'usual', exceptions: [{ date: '2027-03-20', from: '10:00', to: '14:00' }] },
    c: { template: 'usual', holidays: [] },
    d: { template: 'usual', schedule: null, holidays: null },
  };
  return JSON.stringify({ templates: { usual }, rooms });
}

test("rooms share their template's lists, also when another thread has read them", async () => {
  const site = await readSiteOnThread('site', siteText());
  expect(site).toStrictEqual(parseSite(siteText(), 'site'));
  const { a, b, c, d } = site.rooms;
  expect(b.holidays).toBe(a.holidays);
  expect([a.holidays.length, c.holidays, d.holidays]).toEqual([2, [], undefined]);
});

test('saved plans hold a shared list once, and come back as they were', () => {
  const plans = plansOf(parseSite(siteText(), 'site'));
  const saved = JSON.parse(JSON.stringify(packPlans(plans)));
  expect(saved.lists).toHaveLength(4);
  expect(unpackPlans(saved)).toEqual(plans);
});

test('sites are the same only if every room is', () => {
  const [site, again, other] = [siteText(), siteText(), siteText('2027-05-04')].map((text) =>
    parseSite(text, 'site'),
  );
  expect(isSameSite(site, again)).toBe(true);
  again.rooms.b.holidays = other.rooms.b.holidays;
  expect(isSameSite(site, again)).toBe(false);
});
