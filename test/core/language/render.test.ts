import { NEVER } from 'rxjs';
import { expect, test, vi } from 'vitest';
import { virtualRelay } from '../../../src/actuators/relay.ts';
import { silentLog } from '../../../src/common/log.ts';
import { parseSite } from '../../../src/config/read-site.ts';
import { Gateway } from '../../../src/gateway/gateway.ts';
import { alarm } from '../../../src/language/codes.ts';
import { ALARMS } from '../../../src/language/english-alarms.ts';
import { REASONS } from '../../../src/language/english-reasons.ts';
import { alarmText, reasonText } from '../../../src/language/render.ts';
import { HOUR_MS } from '../../../src/time/clock.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';
import { Disk } from '../disk.ts';
import { MONDAY_NOON_MS, ROOM } from '../room/rig.ts';

test.each([
  [{}, 'The room has no window or heating to drive.'],
  [{ heating: ['keep', 20] }, 'The heating is on to keep 20 °C.'],
  [{ cause: ['unused'], fan: ['off'] }, 'The room is not in use, so the fan is off.'],
  [
    { window: ['asked-too-wide', 100, 60], fan: ['at', 50] },
    'Someone asked for the window 100 % open, but its limit is 60 % and the fan is at 50 %.',
  ],
  [
    { cause: ['air', 1400, 1000], isChilled: true, window: ['open', 20], fan: ['on'], heating: ['frost'] },
    'CO2 is 1400 ppm against a limit of 1000, and the room must not get too cold, so the window is 20 % open and the fan is on; the heating is full on against frost.',
  ],
])('%j makes one sentence', (reason, sentence) => {
  expect(reasonText(reason)).toBe(sentence);
});

test("a device's own fault is a value, and a later release's code is shown as it is", () => {
  expect(alarmText(alarm('fan-fault', 'EIO'))).toBe('The fan cannot be driven: EIO');
  expect(alarmText({ code: 'radon-high', values: [300] })).toBe('radon-high 300');
});

test('a gateway words no decision that nobody reads, and a lasting alarm only once, for the log', async () => {
  const [sentence, message] = [vi.spyOn(REASONS, 'sentence'), vi.spyOn(ALARMS, 'co2-missing')];
  const clock = new VirtualClock(MONDAY_NOON_MS);
  const site = parseSite(JSON.stringify({ rooms: { b12: ROOM } }), 'site');
  const devices = { sensor: () => NEVER, relay: () => virtualRelay() };
  const gateway = await Gateway.open({
    site,
    clock,
    devices,
    storage: new Disk().mount(),
    log: silentLog,
    run: 'test',
  });
  gateway.start();
  await clock.advance(HOUR_MS);
  await gateway.store.commit();
  expect([sentence.mock.calls.length, message.mock.calls.length]).toEqual([0, 1]);
  expect(gateway.states.b12.reason).toMatch(/^With no CO2 reading/);
  expect(sentence).toHaveBeenCalledOnce();
});
