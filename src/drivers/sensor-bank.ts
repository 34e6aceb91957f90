import { defer, mergeMap, Observable, type Subscriber } from 'rxjs';
import { InputError, messageOf } from '../common/errors.ts';
import { MINUTE_MS, SECOND_MS } from '../time/clock.ts';
import { retryWithBackoff } from '../time/scheduler.ts';
import { kindOf, type SensorOptions } from './options.ts';
import { Barometer } from './pressure.ts';
import { type Calibration, RunningSensor } from './running-sensor.ts';
import type { OnFault, Sample } from './sample.ts';
import type { Driver, SiteContext } from './sensor-kind.ts';

export interface BankSite extends Omit<SiteContext, 'store' | 'onFault' | 'onPowerLoss' | 'pressureHpa'> {
  altitudeM?: number | undefined;
}

/** Holds a gateway's real sensors, each known by the options object that it was opened with. */
export class SensorBank {
  private readonly running = new Map<SensorOptions, RunningSensor>();
  private readonly barometer: Barometer;
  private store: SiteContext['store'];
  private readonly listeningDrivers = new Map<string, Driver<SensorOptions>>();
  private calibration: Promise<Calibration> | undefined;

  constructor(private readonly site: BankSite) {
    this.barometer = new Barometer(site.clock, site.altitudeM);
  }

  /** The store opens after the devices do, so it is given here, before any sensor runs. */
  rememberIn(store: SiteContext['store']): void {
    this.store = store;
  }

  /** Runs the sensor while it is subscribed. Whatever goes wrong is told to `onFault` and tried again. */
  open(options: SensorOptions, onFault: OnFault): Observable<Sample> {
    // Samples go straight to the subscriber: each operator in their way would add cache misses to every reading.
    return new Observable((samples) => this.supervise(options, onFault, samples).subscribe());
  }

  /**
   * Tells an open sensor that its air holds `referencePpm`, pausing its readings meanwhile.
   * Rejects with an `InputError` if the result could not be trusted.
   */
  async calibrate(options: SensorOptions, referencePpm: number): Promise<Calibration> {
    const sensor = this.running.get(options);
    if (!sensor) throw new InputError('That sensor is not running on real hardware.');
    if (this.calibration !== undefined)
      throw new InputError('A calibration is under way. Try again when it has ended.');
    this.calibration = sensor.calibrate(referencePpm);
    try {
      return await this.calibration;
    } finally {
      this.calibration = undefined;
    }
  }

  private supervise(options: SensorOptions, onFault: OnFault, samples: Subscriber<Sample>): Observable<void> {
    return defer(() => {
      const driver = this.listeningDrivers.get(options.driver);
      return driver ? [driver] : this.load(options);
    }).pipe(
      mergeMap((driver) => (driver ? this.run(options, driver, onFault, samples) : [])),
      retryWithBackoff(this.site.clock, {
        firstMs: SECOND_MS,
        maxMs: MINUTE_MS,
        onFailure: (error) => onFault(`The "${options.driver}" driver failed: ${messageOf(error)}`),
      }),
    );
  }

  private async load(options: SensorOptions): Promise<Driver<SensorOptions> | undefined> {
    const driver = await kindOf(options).load?.();
    if (driver?.onlyListens) this.listeningDrivers.set(options.driver, driver);
    // After a reload, this may be the very chip that is being calibrated.
    if (driver?.calibrate) await Promise.allSettled([this.calibration]);
    return driver;
  }

  /** Emits once the sensor has spoken, and fails if its driver does. */
  private run(
    options: SensorOptions,
    driver: Driver<SensorOptions>,
    onFault: OnFault,
    samples: Subscriber<Sample>,
  ): Observable<void> {
    return new Observable((attempt) => {
      const sensor = new RunningSensor({
        options,
        driver,
        site: { onFault, store: this.store, ...this.site },
        barometer: this.barometer,
        samples,
        attempt,
      });
      sensor.start();
      this.running.set(options, sensor);
      return () => {
        sensor.stop();
        if (this.running.get(options) === sensor) this.running.delete(options);
      };
    });
  }
}
