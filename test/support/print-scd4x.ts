// Runs the SCD4x driver on the real i2c-bus package, printing each sample and fault as a line of JSON.
import * as v from 'valibot';
import { hardwarePorts } from '../../src/drivers/hardware-ports.ts';
import { read as scd4x } from '../../src/drivers/scd4x/driver.ts';
import { scd4xOptions } from '../../src/drivers/scd4x/options.ts';
import { realClock } from '../../src/time/real-clock.ts';

const print = (line: object): void => console.log(JSON.stringify(line));
const options = v.parse(scd4xOptions, { driver: 'scd4x', bus: Number(process.argv[2]), intervalSeconds: 1 });

scd4x(options, {
  clock: realClock,
  ports: hardwarePorts(realClock),
  onFault: (fault) => print({ fault }),
}).subscribe((sample) => print({ sample }));
