import type { Observable } from 'rxjs';
import { findOnI2c } from '../i2c-device.ts';
import type { DriverContext } from '../ports.ts';
import type { Sample } from '../sample.ts';
import type { DetectContext } from '../sensor-kind.ts';
import { readSht } from '../sht.ts';
import { SHT3X_ADDRESSES, type Sht3xOptions } from './options.ts';
import { SHT3X } from './protocol.ts';

export function read(options: Sht3xOptions, context: DriverContext): Observable<Sample> {
  return readSht(SHT3X, options, context);
}

export function detect(context: DetectContext): Promise<object[]> {
  return findOnI2c(context, 'sht3x', SHT3X_ADDRESSES, SHT3X.identify);
}
