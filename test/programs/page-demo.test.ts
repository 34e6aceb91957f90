import { expect, test } from 'vitest';
import { accessibilityFaults, DESKTOP, PHONE, useBrowser } from '../support/browser.ts';
import { startDemo } from '../support/demo.ts';

const open = useBrowser();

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

test("the engineers' view draws the oplets with their rates, and the nets with their tokens", async () => {
  const page = await open(`${await startDemo(60)}#engineers?room=science`);
  await page.getByRole('region', { name: 'Oplet graph' }).getByText('science/back curation').waitFor();
  await page.getByText(/^The room decides every 60\ss, and last did at \d\d:\d\d/).waitFor();
  await page
    .getByText(/^[1-9][\d.]*\/min$/)
    .nth(1)
    .waitFor();
  expect(await page.getByText('0/min', { exact: true }).count()).toBe(0);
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
