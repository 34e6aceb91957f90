import { defer, mergeMap, type Observable } from 'rxjs';
import { kindOf, type SensorOptions } from './options.ts';
import type { Sample } from './sample.ts';
import type { SiteContext } from './sensor-kind.ts';

/** A gateway's real sensors. */
export class SensorBank {
  constructor(private readonly site: Omit<SiteContext, 'onFault'>) {}

  open(options: SensorOptions, onFault: (message: string) => void): Observable<Sample> {
    return defer(() => kindOf(options).load?.() ?? []).pipe(
      mergeMap((driver) => driver.read(options, { ...this.site, onFault })),
    );
  }
}
