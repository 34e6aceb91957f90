import { expect, onTestFinished, test, vi } from 'vitest';
import { realClock } from '../../src/time/real-clock.ts';
import { startI2cRig } from '../support/i2c-rig.ts';
import { Installation } from '../support/installation.ts';
import { outputOf } from '../support/processes.ts';

/** Three steady minutes take 18 s, and a transfer still has 0.2 s before it counts as hung. */
const SPEED = 10;

test('calibrate waits for steady air, corrects the chip, and its dated record outlives the service', async () => {
  const chipTime = vi.spyOn(realClock, 'monotonicMs').mockImplementation(() => SPEED * performance.now());
  const rig = await startI2cRig(() => ({ co2Ppm: 500, temperatureC: 21, humidityPercent: 45 }));
  onTestFinished(() => rig.close().finally(() => chipTime.mockRestore()));
  const [faketime] = /\S+libfaketimeMT\S+/.exec(await outputOf(['dpkg', '-L', 'libfaketime']));
  const installation = new Installation({
    cycleSeconds: 60,
    rooms: { lab: { sensors: { wall: { driver: 'scd4x' } } } },
  });
  const FAKETIME = `@2027-03-01 12:00:00 x${SPEED}`;
  Object.assign(installation.env, rig.env, {
    LD_PRELOAD: `${rig.env.LD_PRELOAD} ${faketime}`,
    FAKETIME,
    FAKETIME_DONT_FAKE_MONOTONIC: '0',
  });
  const ask = async (...words) => {
    const command = installation.ask(...words);
    await command.exited;
    return command.stdout + command.stderr;
  };
  const calibrate = () => ask('calibrate', 'lab', 'wall', '--ppm', '420');
  const patiently = { timeout: 50_000, interval: 2000 };

  const service = installation.start();
  await service.logged(/Running 1 room/);
  expect(await calibrate()).toContain('needs 3 minutes of steady readings');
  const record = 'calibrated on 2027-03-01 to 420 ppm, when it read 500';
  await expect.poll(calibrate, patiently).toContain(record);
  await service.end('SIGKILL');

  await installation.start().logged(/Running 1 room/);
  await expect.poll(() => ask('status', 'lab'), patiently).toMatch(new RegExp(`wall: 420 ppm.*${record}`));
  expect(JSON.parse(await ask('status', '--json')).sensors['lab/wall'].calibrations).toMatchObject([
    { referencePpm: 420, readPpm: 500, correctionPpm: -80 },
  ]);
}, 120_000);
