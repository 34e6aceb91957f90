import { readdirSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Installation } from '../support/installation.ts';
import { Mosquitto } from '../support/mosquitto.ts';
import { expectNoGap, ROOT } from '../support/observer.ts';
import { queryCopy } from '../support/sqlite3.ts';

const KILLS = Number(process.env.KILLS ?? 24);
const SEED = 20_270_111;
const LAST_STEP = 10_000_000;

test('kills at random moments lose nothing that was acknowledged', { timeout: KILLS * 7500 }, async () => {
  const broker = await Mosquitto.started();
  const observer = await broker.observe();
  const installation = new Installation({ mqtt: { url: broker.url } });

  // Each answer sets off the next command, so most kills land in a commit. A command's opening tells its step.
  let sentStep = 0;
  let acknowledgedStep = 0;
  const sendNext = (): void => {
    sentStep += 1;
    observer.client.publish(
      `${ROOT}/rooms/lab/set`,
      JSON.stringify({ id: sentStep, window: sentStep / LAST_STEP }),
    );
  };
  const onMessage = (topic: string, payload: Buffer): void => {
    if (topic.endsWith('/status') && String(payload) === 'online') sendNext();
    if (!topic.endsWith('/result')) return;
    const { id, ok } = JSON.parse(String(payload));
    if (ok) acknowledgedStep = id;
    sendNext();
  };
  observer.client.on('message', onMessage);

  const delaysMs = fc.sample(fc.noBias(fc.integer({ min: 0, max: 1300 })), { seed: SEED, numRuns: KILLS });
  for (const [kill, delayMs] of delaysMs.entries()) {
    const service = installation.start();
    // Every third kill is timed from the launch, to land in the creation or recovery of the file.
    const isEarly = kill % 3 === 0;
    if (!isEarly) await service.logged(/Connected to the broker/);
    await pause(isEarly ? delayMs / 3 : delayMs);
    expect(await service.end('SIGKILL')).toBe('SIGKILL');
    expect(service.stderr).not.toContain('Warning');
    if (acknowledgedStep === 0) continue;
    const lowestStep = acknowledgedStep;
    const sql = `PRAGMA integrity_check; SELECT json ->> '$.override.opening' FROM state WHERE key = 'room/lab'`;
    const [integrity, opening] = (await queryCopy(installation, sql)).split('\n');
    expect(integrity).toBe('ok');
    expect(Math.round(Number(opening) * LAST_STEP)).toBeGreaterThanOrEqual(lowestStep);
  }
  observer.client.off('message', onMessage);
  expect(acknowledgedStep).toBeGreaterThan(KILLS);

  const service = installation.start();
  await service.logged(/Connected to the broker/);
  expect(await observer.nextRecord()).toMatchObject({ mode: 'override', alarms: [] });
  expectNoGap(observer.history());
  await service.end('SIGTERM');
  // The ballast comes with the first sealed hour.
  const files = readdirSync(installation.data).filter((name) => !name.endsWith('.ballast'));
  expect(files.sort()).toEqual([
    'casement.db',
    'last-good-site.json',
    'locks.copy.json',
    'locks.json',
    'pin-map.json',
  ]);
});
