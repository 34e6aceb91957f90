/** One switched output. Both calls are synchronous, and throw if the hardware cannot be reached. */
export interface Relay {
  set(on: boolean): void;
  /** Reads the output back, since `safe-state` or a person may have changed it. */
  isOn(): boolean;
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
