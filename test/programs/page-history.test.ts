import { expect, test } from 'vitest';
import { accessibilityFaults, useBrowser } from '../support/browser.ts';
import { startDemo } from '../support/demo.ts';

const open = useBrowser();
/** The browser's zone is far from the school's, and changes its clocks on another day. */
const ABROAD = { viewport: { width: 390, height: 844 }, timezoneId: 'America/Chicago' };

async function openHistory(query = '') {
  const page = await open(`${await startDemo()}#room?room=science${query}`, ABROAD);
  const plots = page.locator('.history[aria-busy="false"] .u-over');
  await plots.first().waitFor();
  return {
    page,
    plots,
    press: (name) => page.locator('.history').getByRole('button', { name, exact: true }).click(),
    async shows(name) {
      await page.getByRole('heading', { name, level: 3 }).waitFor();
      await plots.first().waitFor();
    },
    tells: (hasText) => page.locator('.callout', { hasText }).waitFor(),
  };
}

test("periods are the school's calendar days, weeks and months, and the last is live again", async () => {
  const { page, press, shows } = await openHistory();
  await shows(/^Thu,? 25 March 2027 ?Live$/);
  await press('Earlier');
  await shows(/^Wed,? 24 March 2027$/);
  await page.getByText(/window moves, and why/).click();
  const times = await page.locator('.moves time').allTextContents();
  expect([...new Set(times.map((time) => time.slice(0, 10)))]).toEqual(['Wed 24 Mar']);

  await page.clock.install();
  await press('Later');
  await shows(/25 March 2027 ?Live$/);
  expect(new URL(page.url()).hash).toBe('#room?room=science');
  await Promise.all([page.waitForRequest(/api\/chart/), page.clock.fastForward(21_000)]);

  await press('Week');
  await shows(/^22\s?–\s?28 March 2027/);
  await press('Month');
  await shows(/^March 2027/);
  await press('Year');
  await shows(/^2027/);
  await page.getByRole('img', { name: /^CO₂: from \d{3} to \d{3,4} ppm/ }).waitFor();
});

test('reload, Back and a shared link keep the period and the picked moment', async () => {
  const { page, press, shows, tells } = await openHistory();
  await page.getByLabel('Date').fill('2027-03-23');
  await page.getByLabel('Time', { exact: true }).fill('11:15');
  const reason = /Tue 23 Mar, 11:15.*CO2 is \d+ ppm/;
  await tells(reason);
  for (const span of ['Week', 'Hour']) await press(span);
  const isKept = async () => {
    await shows(/23 Mar 2027, 11:00\s?–\s?11:59/);
    await tells(reason);
  };
  await isKept();
  await page.reload();
  await isKept();
  await page.getByRole('link', { name: 'Engineers' }).click();
  await page.getByRole('heading', { name: 'Engineers' }).waitFor();
  await page.goBack();
  await isKept();
  const shared = await open(page.url(), { timezoneId: 'Asia/Tokyo' });
  await shared.locator('.callout', { hasText: reason }).waitFor();
  await page.goBack();
  await shows(/^22\s?–\s?28 March 2027/);
  await tells(reason);
});

test('the reason is on screen under the plot that was pressed, and the keys move it', async () => {
  const { page, plots, tells } = await openHistory('&in=2027-03-24T12:00Z');
  const { width } = await plots.first().boundingBox();
  for (const plot of [plots.nth(0), plots.nth(2)]) {
    await plot.click({ position: { x: (width * 11.5) / 24, y: 30 } });
    await tells(/Wed 24 Mar, 11:[23]\d.*CO2 is \d+ ppm/);
    const placeOf = async () => {
      const [above, callout] = [await plot.boundingBox(), await page.locator('.callout').boundingBox()];
      const gap = callout.y - above.y - above.height;
      return { isBelow: gap > 0 && gap < 50, isSeen: above.y >= 0 && callout.y + callout.height <= 844 };
    };
    await expect.poll(placeOf, { timeout: 5000 }).toEqual({ isBelow: true, isSeen: true });
  }
  expect(await accessibilityFaults(page)).toEqual([]);

  await page.getByRole('slider', { name: 'Picked moment' }).focus();
  for (const key of ['Home', 'ArrowRight', 'ArrowRight']) await page.keyboard.press(key);
  await tells('Wed 24 Mar, 00:04');
  await page.getByRole('button', { name: 'Close' }).click();
  await page.locator('.callout').waitFor({ state: 'detached' });
});

test('an empty period and a failed one say so, and a mangled address shows today', async () => {
  const { page, press, shows } = await openHistory('&span=fortnight&at=2027-03-2');
  await shows(/25 March 2027/);
  await page.getByLabel('Date').fill('2026-10-25');
  await shows(/25 October 2026 ?The clocks change on this day/);
  await page.getByText('Nothing was recorded in this period.').waitFor();

  const json = { ok: false, error: 'The disk is not answering.' };
  await page.route('**/api/chart*', (route) => route.fulfill({ status: 503, json }));
  await press('Back to now');
  await page.getByText('This period could not be loaded. The disk is not answering.').waitFor();
  expect(await page.locator('canvas').count()).toBe(0);
  await page.unrouteAll();
  await page.getByRole('img', { name: /^CO₂: from/ }).waitFor();
});
