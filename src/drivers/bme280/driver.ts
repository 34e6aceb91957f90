import type { Observable } from 'rxjs';
import { clamp } from '../../common/numbers.ts';
import { findOnI2c, I2cDevice } from '../i2c-device.ts';
import { poll } from '../poll.ts';
import type { DriverContext } from '../ports.ts';
import type { Sample } from '../sample.ts';
import type { DetectContext } from '../sensor-kind.ts';
import { keepRunning } from '../session.ts';
import { humidityPercent, pressureHpa, temperatureC } from './compensation.ts';
import { BME280_ADDRESSES, type Bme280Options } from './options.ts';
import * as protocol from './protocol.ts';

export function read(options: Bme280Options, context: DriverContext): Observable<Sample> {
  return keepRunning(context, async (session) => {
    const chip = new I2cDevice(context.ports.i2c(options.bus), options.address, session);
    const hasHumidity = (await identify(chip)) === 'BME280';
    await chip.send(protocol.RESET);
    const trim = await readTwice(chip, protocol.TRIM_REGISTER, protocol.TRIM_BYTES);
    const humidityTrim = hasHumidity
      ? await readTwice(chip, protocol.HUMIDITY_TRIM_REGISTER, protocol.HUMIDITY_TRIM_BYTES)
      : undefined;
    if (!hasHumidity && !options.ignore?.includes('humidity')) {
      context.onFault(
        'This chip is a BMP280, which has no humidity. If that will do, add "ignore": ["humidity"].',
      );
    }
    return poll(session, context.clock, {
      intervalSeconds: options.intervalSeconds,
      overdueTimeoutSeconds: 1,
      async measure(): Promise<Sample> {
        // This is sent each time, so that a power dip loses nothing.
        if (hasHumidity) await chip.send(protocol.INCLUDE_HUMIDITY);
        await chip.send(protocol.MEASURE);
        const data = await readTwice(chip, protocol.DATA_REGISTER, protocol.DATA_BYTES);
        return sampleFrom(protocol.decodeCounts(data), trim, humidityTrim);
      },
    });
  });
}

export function detect(context: DetectContext): Promise<object[]> {
  return findOnI2c(context, 'bme280', BME280_ADDRESSES, identify);
}

async function identify(chip: I2cDevice): Promise<'BME280' | 'BMP280'> {
  const id = (await readTwice(chip, protocol.ID_REGISTER, 1)).readUInt8();
  if (id === protocol.BME280_ID) return 'BME280';
  if (protocol.BMP280_IDS.includes(id)) return 'BMP280';
  throw new Error(`The chip at this address is no BME280 or BMP280: its id is 0x${id.toString(16)}.`);
}

/** Stands in for the checksum that this chip lacks. */
async function readTwice(chip: I2cDevice, register: number, length: number): Promise<Buffer> {
  const first = Buffer.from(await chip.ask(protocol.pointAt(register), length));
  if (first.equals(await chip.ask(protocol.pointAt(register), length))) return first;
  throw new Error('Data from the BME280 changes on its way. Shorten the cable or slow the bus down.');
}

function sampleFrom(counts: protocol.Counts, trim: Buffer, humidityTrim: Buffer | undefined): Sample {
  const { NOT_MEASURED } = protocol;
  // Either count alone may have this value by chance, and keep it for as long as the air is still.
  if (counts.temperature === NOT_MEASURED.temperature && counts.pressure === NOT_MEASURED.pressure) {
    throw new Error('The BME280 does not measure. Check its supply.');
  }
  const temperature = temperatureC(trim, counts.temperature);
  const pressure = pressureHpa(trim, counts.pressure, temperature);
  // A value out of range is refused, since clamping would hide the fault. NaN fails too.
  if (!(temperature >= -40 && temperature <= 85 && pressure >= 300 && pressure <= 1100)) {
    throw new Error('The BME280 gives values outside its range. Check the wiring, or replace it.');
  }
  if (!humidityTrim || counts.humidity === NOT_MEASURED.humidity) return { temperature, pressure };
  const humidity = clamp(humidityPercent(trim, humidityTrim, counts.humidity, temperature), 0, 100);
  return { temperature, pressure, humidity };
}
