import { type Command, Option } from 'commander';
import { config, countFrom, data, json, numberFrom, timeZone } from '../arguments.ts';

/** Commands that run rooms with no hardware. */
export function addTrialCommands(program: Command): void {
  program
    .command('demo')
    .description('run a simulated school, with nothing else installed')
    .option('--speed <times>', 'how much faster than real time', numberFrom(1, 100_000), 60)
    .option('--minutes <count>', 'stop after this many simulated minutes', numberFrom(0))
    .option(
      '--port <port>',
      "the embedded broker's port (default: 1883, or any that is free)",
      countFrom(0, 65_535),
    )
    .action(async (options) => (await import('./demo.ts')).demo(options));

  program
    .command('replay')
    .description('feed recorded readings through a room, and show what it decides')
    .argument('<recording>', "a CO2 logger's CSV export")
    .option('--config <file>', 'a site file (default: a room with a window, heating and default settings)')
    .option('--room <name>', "which of the site's rooms (default: the first)")
    .option('--series <name>', "which of the recording's sensors (default: the one with most readings)")
    .option('--timezone <zone>', "the zone of times that name none (default: the site's)", timeZone)
    .addOption(new Option('--date-order <order>', 'day, month or year first').choices(['dmy', 'mdy', 'ymd']))
    .option('--co2-column <name>', 'which column holds CO2')
    .addOption(json())
    .action(async (recording, options) => (await import('./replay.ts')).replayCommand(recording, options));

  program
    .command('simulate')
    .description('run a site against the built-in building, and score it')
    .addOption(config())
    .option('--learned', 'model each room on what it has learned in the data folder')
    .addOption(data())
    .option('--co2-ppm <limit>', 'what if: run again with this CO2 limit', numberFrom(600, 5000))
    .option('--compare <file>', 'what if: run again with this site file')
    .option('--weather <epw>', 'an EnergyPlus weather file (default: a generated year)')
    .option('--start <date>', 'the first day, as YYYY-MM-DD', '2027-01-04')
    .option('--days <count>', 'how long to run', numberFrom(0.01, 3660), 7)
    .option('--max-ppm-hours <total>', 'fail past this much CO2 above the limit', numberFrom(0))
    .option('--max-kelvin-hours <total>', 'fail past this much temperature outside the limits', numberFrom(0))
    .option('--max-kwh <total>', 'fail past this much heat', numberFrom(0))
    .option('--max-window-moves <total>', 'fail past this many moves', numberFrom(0))
    .addOption(json())
    .action(async (options) => (await import('./simulate.ts')).simulateCommand(options));

  program
    .command('cosim')
    .description('control another building model, one JSON line in and one out')
    .addOption(config())
    .action(async (options) => (await import('./cosim.ts')).cosim(options));
}
