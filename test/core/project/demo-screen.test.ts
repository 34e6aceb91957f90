import { stripVTControlCharacters } from 'node:util';
import { afterEach, expect, test, vi } from 'vitest';
import { DemoScreen } from '../../../src/cli/trials/demo-screen.ts';
import { Topics } from '../../../src/hub/topics.ts';

const reason =
  'CO2 is 864 ppm against a limit of 1000, so the window is 20 % open; the heating is at 65 % to keep 20 °C.';

afterEach(() => {
  vi.restoreAllMocks();
});

function frameAt(columns: number, rows: number): string[] {
  const write = vi.fn();
  vi.spyOn(console, 'log').mockImplementation(() => {});
  vi.spyOn(process, 'stdout', 'get').mockReturnValue({ isTTY: true, columns, rows, write });
  const state = {
    co2: 864,
    temperature: 20,
    window: 0.2,
    heating: 0.65,
    mode: 'auto',
    reason,
    alarms: [],
  };
  const roomNames = ['year-3', 'science', 'library', 'office'];
  const gateway = { roomNames, states: Object.fromEntries(roomNames.map((name) => [name, state])) };
  const screen = new DemoScreen(gateway, { topics: new Topics('demo'), embeddedPort: 1883 }, 60);
  screen.draw(0, { temperatureC: 8, windMetresPerSecond: 5, isRaining: false });
  return stripVTControlCharacters(write.mock.calls[0][0]).split('\n');
}

test('at 80 by 24, every reason is shown whole', () => {
  const lines = frameAt(80, 24);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(lines.join(' ').replace(/ +/g, ' ')).toContain(`office ${reason}`);
});

test('a frame is never taller than the terminal, which would scroll at each redraw', () => {
  expect(frameAt(80, 10)).toHaveLength(10);
});
