import { expect, test } from 'vitest';
import { Installation, mqttRoom } from '../../support/installation.ts';
import { eventually, freePort } from '../../support/processes.ts';

const SIMULATED = { driver: 'simulated' };

test('a shade and an air unit show in status, why, MQTT, metrics and the CSV', async () => {
  const port = await freePort();
  const installation = new Installation({
    cycleSeconds: 1,
    web: { port },
    airUnits: { east: { ...SIMULATED, rooms: ['lab'], bypass: SIMULATED } },
    rooms: { lab: { ...mqttRoom('lab'), shade: SIMULATED } },
  });
  const { observer, service } = await installation.startObserved();
  const ask = async (...args) => {
    const command = installation.ask(...args);
    await command.exited;
    return command.stdout + command.stderr;
  };
  let building = {};
  observer.client.on('message', (topic, payload) => {
    if (topic.endsWith('building/state')) building = JSON.parse(payload);
  });

  expect(await ask('set', 'lab', '--shade', 'shut')).toContain('--shade takes up, down');
  expect(await ask('set', 'lab', '--shade', '40%', '--boost', '--minutes', '5')).toContain('shade 40 % down');
  await observer.stateBecomes({ shade: 0.4, airUnit: 1, bypass: false });
  await eventually(() =>
    expect(building.airUnits).toEqual({ east: { speed: 1, bypass: false, boost: true, fault: null } }),
  );
  expect(await ask('status')).toMatch(/Fan +Unit +Shade.*\n.* 100 % +100 % +40 % +override, 5 min left/);
  expect(await ask('why', 'lab')).toMatch(/Shade +40 % down.*Air unit +100 %.*shade until .*boost until/s);
  await service.logged(/The web page is at/);
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  for (const line of ['shade_ratio{room="lab"} 0.4', 'air_unit_ratio{room="lab"} 1', 'bypass{room="lab"} 0'])
    expect(metrics).toContain(`casement_room_${line}\n`);
  await eventually(async () =>
    expect(await ask('export')).toMatch(/"shade","air unit","bypass"\n.*",0.4,1,0\n/s),
  );

  await ask('lock', 'lab');
  for (const output of ['down', 'air-unit', 'bypass'])
    expect(await ask('jog', 'lab', output, '--seconds', '0.1')).toContain(`Ran "${output}"`);
  expect(await ask('jog', 'lab', 'boost')).toContain('Air unit east has no boost relay');
  expect(await service.end('SIGTERM')).toBe(0);
}, 60_000);
