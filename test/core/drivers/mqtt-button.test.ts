import { expect, test } from 'vitest';
import { Button } from '../../../src/drivers/mqtt/button.ts';
import { asFlag } from '../../../src/mqtt/values.ts';
import { VirtualClock } from '../../../src/time/virtual-clock.ts';

// A number is a pause, in seconds.
test.each([
  [['on_press', 0.2, 'on_press_release', 0.5, 'on_press', 'on_press_release'], 2],
  [['toggle', 3.5, 'toggle_hold'], 1],
  [['on-press', 0.8, 'on-hold', 5, 'on-hold', 5, 'on-hold', 'on-hold-release'], 1],
  [['press', 2, 'release', 'long_press'], 1],
  [['hold', 2, 'release', 1, 'hold', 'release'], 2],
  [['long', 10, 'longPress'], 2],
  [['btn_down', 1, 'long_push', 'btn_up'], 1],
  [['brightness_move_up', 2, 'brightness_stop'], 1],
  [[true, 1, true, 1, true, false, true, 3, true], 3],
  [['single', '', null, 0.5, 'single', 'double'], 2],
])('%j is %i press(es)', async (steps, presses) => {
  const clock = new VirtualClock(0);
  const button = new Button(clock);
  let count = 0;
  for (const step of steps) {
    if (typeof step === 'number') await clock.advance(step * 1000);
    else count += Number(button.isPress(step, asFlag(step)));
  }
  expect(count).toBe(presses);
});
