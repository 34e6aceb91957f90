import { expect, test } from 'vitest';
import { accessibilityFaults, useBrowser } from '../support/browser.ts';
import { LAB, startSite } from '../support/page-site.ts';

const open = useBrowser();
const WALL = { width: 1024, height: 600 };

async function startWall() {
  const panel = { driver: 'mqtt', topic: 'sensors/lab', fields: { fire: 'fire', armed: 'armed' } };
  const lab = {
    ...LAB,
    label: 'W'.repeat(64),
    window: { driver: 'manual' },
    sensors: { ...LAB.sensors, panel },
  };
  const site = await startSite({ lab });
  const page = await open(`${site.url}#display?room=lab`, { viewport: WALL });
  /** Waits for the texts, and checks that each part lies on the screen and under the one before. */
  const shows = async (...texts) => {
    for (const text of texts) await page.getByText(text, { exact: true }).waitFor();
    const boxes = await page
      .locator('.edge, .verdict > *')
      .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().toJSON()));
    const misplaced = boxes.filter(
      ({ top, bottom, left, right }, index) =>
        top < (boxes[index - 1]?.bottom ?? 0) || bottom > WALL.height || left < 0 || right > WALL.width,
    );
    expect(misplaced).toEqual([]);
    expect(await accessibilityFaults(page)).toEqual([]);
  };
  return { ...site, page, shows };
}

test('advice to shut in very stuffy air comes with its reason', async () => {
  const { breathe, shows } = await startWall();
  await breathe(1900, { armed: true, temperature: 14 });
  await shows(
    'Very stuffy',
    'Shut the windows',
    'The intruder alarm is set, so the window must be shut.',
    'Cold',
  );
});

test.each([
  [12, 'Cold', /heating is on/],
  [26.5, 'Warm', /The room is warm/],
  [29, 'Hot', /The room is warm/],
])('fresh air at %d °C is %s, and neither fresh nor stuffy', async (temperature, word, reason) => {
  const { breathe, shows, page } = await startWall();
  await breathe(600, { temperature });
  await shows(word);
  await page.getByText(reason).waitFor();
  expect(await page.locator('main').textContent()).not.toMatch(/Fresh|Stuffy/);
});

test('it asks again for open windows when the class shuts them too early', async () => {
  const { breathe, shows } = await startWall();
  await breathe(1400);
  await shows('Open the windows');
  for (const co2 of [1300, 1200, 1100]) await breathe(co2);
  await shows('Keep the windows open');
  for (const co2 of [1180, 1260, 1340]) await breathe(co2);
  await shows('Open the windows');
});

test('a fire fills the screen, and stays when the link drops', async () => {
  const { breathe, shows, page, service } = await startWall();
  await breathe(600, { fire: true });
  await shows('Fire', 'Leave the building');
  await service.end('SIGKILL');
  await page.getByText(/^The fire input was on at \d\d:\d\d, when the gateway was last heard/).waitFor();
  await shows('Fire', 'Leave the building');
  const colour = await page.locator('main').evaluate((main) => getComputedStyle(main).backgroundColor);
  expect(colour).toBe('rgb(196, 0, 0)');
});
