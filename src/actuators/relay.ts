import { messageOf } from '../common/errors.ts';
import type { Feedback, LevelOutput } from './level-output.ts';

/** One switched output. `set` and `isOn` are synchronous, and throw if local hardware cannot be reached. */
export interface Relay {
  set(on: boolean): void;
  /** Reads the output back, since `safe-state` or a person may have changed it. */
  isOn(): boolean;
  /** Why a remote relay may not be as it was set. */
  readonly fault?: string | undefined;
  /** It speaks of the device, so `inverted` does not turn it round. */
  readonly feedback?: Feedback | undefined;
  /** Until the next `set`, a remote relay is sent nothing that could switch it. */
  hold?(): void;
  /** Ends its use, once it has been set off or held. */
  close?(): Promise<void> | void;
}

/** Returns why the relay could not be set, if it could not. */
export function trySetting(relay: Relay, on: boolean): string | undefined {
  try {
    relay.set(on);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** A relay that drives nothing, and tells `onSwitch` just before each change. */
export function virtualRelay(onSwitch: (on: boolean) => void = () => {}): Relay {
  let isOn = false;
  return {
    set(on) {
      if (on !== isOn) onSwitch(on);
      isOn = on;
    },
    isOn: () => isOn,
  };
}

/** A device that takes levels, used as a switch. */
export function relayOver(output: LevelOutput): Relay {
  let isOn = false;
  return {
    set(on) {
      isOn = on;
      output.set(Number(on));
    },
    isOn: () => isOn,
    get fault(): string | undefined {
      return output.fault;
    },
    feedback: output.feedback,
    hold: () => output.hold?.(),
    close: () => output.close(),
  };
}

/** Wraps a valve that is open without power, so that "on" means that heat flows. It is left without power. */
export function inverted(relay: Relay): Relay {
  return {
    set: (on) => relay.set(!on),
    isOn: () => !relay.isOn(),
    get fault(): string | undefined {
      return relay.fault;
    },
    feedback: relay.feedback,
    close() {
      relay.set(false);
      return relay.close?.();
    },
  };
}
