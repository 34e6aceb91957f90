import type { Observable } from 'rxjs';
import { messageOf } from '../common/errors.ts';
import { clamp } from '../common/numbers.ts';
import type { Air } from './emulation.ts';
import { type I2cCommand, I2cDevice } from './i2c-device.ts';
import { poll } from './poll.ts';
import type { DriverContext } from './ports.ts';
import type { Sample } from './sample.ts';
import { CELSIUS, encodeWords, type Scale, WORD_BYTES, wordAt } from './sensirion-words.ts';
import { keepRunning } from './session.ts';

const MIN_C = -40;
const MAX_C = 125;

/** Describes what sets an SHT3x and an SHT4x apart. They share their addresses and the shape of a reading. */
export interface ShtModel {
  name: string;
  /** Throws unless the chip is of this model. */
  identify(chip: I2cDevice): Promise<unknown>;
  /** A reset also switches the heater off. */
  reset: I2cCommand;
  measure: I2cCommand;
  humidity: Scale;
}

export function readSht(
  model: ShtModel,
  options: { bus: number; address: number; intervalSeconds: number },
  context: DriverContext,
): Observable<Sample> {
  return keepRunning(context, async (session) => {
    const chip = new I2cDevice(context.ports.i2c(options.bus), options.address, session);
    // An SHT4x would take the SHT3x's command to measure for one to switch its heater on.
    await model.identify(chip).catch((cause) => {
      throw new Error(`Found no ${model.name}. Is it an SHT3x or an SHT4x? ${messageOf(cause)}`, { cause });
    });
    await chip.send(model.reset);
    return poll(session, context.clock, {
      intervalSeconds: options.intervalSeconds,
      overdueTimeoutSeconds: 1,
      measure: async () => decodeMeasurement(model, await chip.ask(model.measure, 2 * WORD_BYTES)),
    });
  });
}

function decodeMeasurement(model: ShtModel, bytes: Uint8Array): Sample {
  const temperature = CELSIUS.valueOfWord(wordAt(bytes, 0));
  const humidity = clamp(model.humidity.valueOfWord(wordAt(bytes, 1)), 0, 100);
  if (temperature < MIN_C || temperature > MAX_C) {
    throw new Error(
      `The ${model.name} reads ${Math.round(temperature)} °C, which is out of its range. Replace it.`,
    );
  }
  return { temperature, humidity };
}

export function encodeMeasurement(model: ShtModel, air: Air): Uint8Array {
  return encodeWords([CELSIUS.wordFor(air.temperatureC), model.humidity.wordFor(air.humidityPercent)]);
}
