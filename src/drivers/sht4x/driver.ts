import type { Observable } from 'rxjs';
import { findOnI2c } from '../i2c-device.ts';
import type { DriverContext } from '../ports.ts';
import type { Sample } from '../sample.ts';
import type { DetectContext } from '../sensor-kind.ts';
import { readSht } from '../sht.ts';
import { SHT4X_ADDRESSES, type Sht4xOptions } from './options.ts';
import { SHT4X } from './protocol.ts';

export function read(options: Sht4xOptions, context: DriverContext): Observable<Sample> {
  return readSht(SHT4X, options, context);
}

export function detect(context: DetectContext): Promise<object[]> {
  return findOnI2c(context, 'sht4x', SHT4X_ADDRESSES, SHT4X.identify);
}
