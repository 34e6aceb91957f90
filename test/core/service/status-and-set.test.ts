import { expect, test } from 'vitest';
import { Installation } from '../../support/installation.ts';

async function ask(installation, ...args) {
  const command = installation.ask(...args);
  return { code: await command.exited, out: command.stdout, error: command.stderr };
}

test('status shows what set and a sensor have said', async () => {
  const installation = new Installation();
  const { observer } = await installation.startObserved();
  await observer.publish('sensors/lab', { co2: 812, temperature: 21.5 });
  await observer.stateBecomes({ co2: 812 });
  expect((await ask(installation, 'set', 'lab', '--window', '0,4', '--minutes', '5')).out).toContain(
    '40 % open',
  );
  expect((await ask(installation, 'set', 'lab', '--quiet', '--minutes', '45')).out).toContain(
    'lab is quiet for 45 min',
  );
  await ask(installation, 'set', '--away', '3');

  const { out } = await ask(installation, 'status', 'lab');
  expect(out).toMatch(/lab +812 +21.5 +40 % .* override, 5 min left/);
  expect(out).toContain('Sensor lab/desk: 812 ppm, 21.5 °C');
  expect(out).toContain('away for 3 more day(s)');

  await ask(installation, 'set', 'lab', '--auto');
  expect(JSON.parse((await ask(installation, 'status', '--json')).out)).toMatchObject({
    brokerConnected: true,
    rooms: { lab: { mode: 'auto', locked: false } },
    sensors: { 'lab/desk': { sample: { co2: 812 }, calibrations: [] } },
  });
});

test('a command that cannot be carried out says why', async () => {
  const installation = new Installation();
  const { service } = await installation.startObserved();
  for (const [args, error] of [
    [['set', 'lab', '--window', '50'], /percentage such as 50%/],
    [['set', 'lab', '--auto', '--quiet'], /Give a room with/],
    [['set', 'lob', '--auto'], /Did you mean "lab"/],
    [['calibrate', 'lab', 'dusk', '--ppm', '420'], /Did you mean "desk"/],
    [['calibrate', 'lab', 'desk', '--ppm', '420'], /calibrat/],
  ]) {
    expect(await ask(installation, ...args)).toMatchObject({ code: 2, error: expect.stringMatching(error) });
  }
  await service.end('SIGTERM');
  expect(await ask(installation, 'status')).toMatchObject({
    code: 1,
    error: expect.stringContaining('No service'),
  });
});
