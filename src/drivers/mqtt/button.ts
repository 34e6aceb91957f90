import { textOf } from '../../common/text-of.ts';
import { type Clock, SECOND_MS } from '../../time/clock.ts';
import { snakeCase } from './words.ts';

/** A press is told in many words, such as `single`, `single_push` and `button_1_press`. */
const PRESS = /(^|_)(single|short|press|pressed|click|toggle|on)(_|$)/;
const HOLD = /(^|_)(hold|held|long|longpress|longpush|move|repeat)(_|$)/;
const RELEASE = /release|(^|_)stop(_|$)/;
/** A remote may send its first hold word nearly four seconds after the press. */
const MAX_HOLD_GAP_MS = 6 * SECOND_MS;
/** A button that sends its level repeats it sooner than this while it is down. */
const MAX_REPEAT_GAP_MS = 1.5 * SECOND_MS;

/** Makes one press of each push, however many messages tell of it. */
export class Button {
  private downAtMs = Number.NEGATIVE_INFINITY;
  private isDown = false;
  /** Some remotes tell of a long push only by a hold word, which is then the press. */
  private beganWithHold = false;

  constructor(private readonly clock: Clock) {}

  /** `level` is 1 or 0 if `value` is a flag, or one of the site file's words. */
  isPress(value: unknown, level: number | undefined): boolean {
    const word = level === undefined ? snakeCase(textOf(value)) : '';
    if (level === 0 || RELEASE.test(word)) {
      this.isDown = false;
      return false;
    }
    const isHold = HOLD.test(word);
    if (!level && !isHold && !PRESS.test(word)) return false;

    const nowMs = this.clock.monotonicMs();
    const gapMs = nowMs - this.downAtMs;
    const isSamePush = isHold
      ? gapMs < MAX_HOLD_GAP_MS && (this.isDown || !this.beganWithHold)
      : level === 1 && this.isDown && gapMs < MAX_REPEAT_GAP_MS;
    this.downAtMs = nowMs;
    this.isDown = true;
    if (!isSamePush) this.beganWithHold = isHold;
    return !isSamePush;
  }
}
