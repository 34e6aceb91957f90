import * as v from 'valibot';
import { described, integerIn, optional, section } from '../../common/options.ts';
import { serialClaims } from '../claims.ts';
import { lineClaims, type UnitOptions } from '../modbus/line-options.ts';
import { sensorKind } from '../sensor-kind.ts';
import { co2ChipEntries, serialPathOption } from '../sensor-options.ts';

/** Every S8 answers to it, so it needs the line to itself. */
export const ANY_SENSOR = 0xfe;

export const s8Options = section({
  driver: described('A Senseair S8 on a serial port: CO2.', v.literal('s8')),
  path: serialPathOption,
  unit: optional(
    'Its Modbus address, if it shares the line with other devices.',
    integerIn(1, ANY_SENSOR),
    ANY_SENSOR,
  ),
  ...co2ChipEntries(30),
});

export type S8Options = v.InferOutput<typeof s8Options>;

/** The chip has one line setting, and answers within 180 ms. */
export function unitOf({ path, unit }: Pick<S8Options, 'path' | 'unit'>): UnitOptions {
  return { line: path, unit, baudRate: 9600, parity: 'none', stopBits: 1, timeoutSeconds: 0.5 };
}

export const kind = sensorKind({
  options: s8Options,
  gives: () => ['co2'],
  claims: (options) =>
    options.unit === ANY_SENSOR ? serialClaims(options.path) : lineClaims(unitOf(options)),
  needsPressureCorrection: true,
  load: () => import('./driver.ts'),
});
