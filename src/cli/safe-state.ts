import { InputError, messageOf } from '../common/errors.ts';
import { readSite } from '../config/read-site.ts';
import { outputsBeyond, outputsOf, readPinMap, switchOff } from '../gateway/pin-map.ts';

/** Either source of pins is enough, since this must work after a crash and with a broken site file. */
export function safeState(options: { config: string; data: string }): void {
  const configured = orWarn(() => outputsOf(readSite(options.config)));
  const remembered = orWarn(() => readPinMap(options.data));
  if (!configured && !remembered) {
    throw new InputError(
      `Nothing was switched off: the site file is unusable, and ${options.data} has no pin map.`,
    );
  }

  const outputs = [...(configured ?? []), ...outputsBeyond(remembered ?? [], configured ?? [])];
  const failures = switchOff(outputs).map(({ message }) => message);
  if (failures.length > 0) throw new Error(['These outputs may still be on:', ...failures].join('\n  '));
  console.log(
    outputs.length > 0
      ? `Switched off GPIO ${outputs.map(({ pin }) => pin).join(', ')}.`
      : 'The site has no local outputs.',
  );
}

function orWarn<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    console.error(messageOf(error));
    return undefined;
  }
}
