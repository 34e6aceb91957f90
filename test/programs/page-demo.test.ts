import { expect, test } from 'vitest';
import { accessibilityFaults, DESKTOP, PHONE, useBrowser } from '../support/browser.ts';
import { CASEMENT } from '../support/installation.ts';
import { eventually, Program } from '../support/processes.ts';

const open = useBrowser();

async function startDemo(speed = 1) {
  const demo = new Program([...CASEMENT, 'demo', '--port', '0', '--speed', String(speed)]);
  return eventually(() => /web page is at (\S+)\n/.exec(demo.stdout)[1]);
}

test('the first view is under 200 kB, all from the gateway, and without the layout library', async () => {
  const url = await startDemo();
  const page = await open(url);
  await page.getByRole('link', { name: 'science' }).waitFor();
  const fetched = await page.evaluate(() =>
    performance
      .getEntries()
      .flatMap(({ name, transferSize }) => (transferSize >= 0 ? { name, transferSize } : [])),
  );
  const bytes = fetched.reduce((sum, { transferSize }) => sum + transferSize, 0);
  expect(bytes).toBeGreaterThan(10_000);
  expect(bytes).toBeLessThan(200_000);
  expect(fetched.filter(({ name }) => !name.startsWith(url) || name.includes('engineers'))).toEqual([]);
});

test("a room's history leads from the year to any move's reason", async () => {
  const page = await open(await startDemo(), { viewport: DESKTOP, timezoneId: 'America/Chicago' });
  await page.getByRole('link', { name: 'science' }).click();
  await page.getByText('Air changes, window wide open').waitFor();
  const settled = () => page.locator('[aria-busy="false"] .u-over').first();
  for (const span of ['Hour', 'Year', 'Month', 'Week']) {
    await page.getByRole('button', { name: span, exact: true }).click();
    await settled().waitFor();
    await page.getByRole('img', { name: /^CO₂: from \d{3} to \d{3,4} ppm/ }).waitFor();
  }
  // The week ends on Thursday at 09:00, so this is about noon on Wednesday.
  const { width } = await settled().boundingBox();
  await settled().click({ position: { x: (width * 147) / 168, y: 50 } });
  await page.getByText(/window moves, and why/).click();
  expect(await page.getByLabel('Go to a day').inputValue()).toBe('2027-03-24');
  expect(await page.locator('.moves li').last().textContent()).toMatch(
    /^Wed 24 Mar, 08:\d\dShut → \d+\s% openCO2 is/,
  );

  await settled().click({ position: { x: width / 2, y: 50 } });
  await page.getByText(/Wed 24 Mar, 1[12]:\d\d\. CO2 is \d+ ppm/).waitFor();
  await page.getByLabel('Go to a day').fill('2027-03-23');
  await page.locator('.moves').getByText('Tue 23 Mar').first().waitFor();
});

test("the engineers' view draws the oplets with their rates, and the nets with their tokens", async () => {
  const page = await open(`${await startDemo(60)}#engineers?room=science`);
  await page.getByRole('region', { name: 'Oplet graph' }).getByText('science/back curation').waitFor();
  await page
    .getByText(/^[1-9][\d.]*\/min$/)
    .first()
    .waitFor();
  const lit = (net) => page.getByRole('region', { name: net }).locator('.lit text').allTextContents();
  expect(await lit('Reading net')).toEqual(
    expect.arrayContaining(['curation', 'compute', '●', 'Terminated']),
  );
  expect(await lit('Reading net')).not.toContain('reject');
  expect(await lit('Segment net')).toEqual(['24', 'local', '24', 'settled']);
});

test.each([
  ['light', PHONE],
  ['dark', DESKTOP],
])('every view is accessible in %s at %j', async (colorScheme, viewport) => {
  const url = await startDemo();
  const page = await open(url, { colorScheme, viewport });
  const views = { rooms: '.rooms', room: 'canvas', display: '.verdict', engineers: '.diagram' };
  for (const [view, landmark] of Object.entries(views)) {
    await page.goto(`${url}#${view}?room=science`);
    await page.waitForSelector(landmark);
    expect(await accessibilityFaults(page), view).toEqual([]);
  }
});
