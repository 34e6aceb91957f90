#!/usr/bin/env node
import { Command, CommanderError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { codeOf, InputError, messageOf } from '../common/errors.ts';
import { config, data, INSTALLED_SITE, json, numberFrom, timeZone } from './arguments.ts';
import { addFleetCommands } from './fleet/commands.ts';
import { addLifeCycleCommands } from './lifecycle/commands.ts';
import { addAlarmCommands } from './operate/alarms-commands.ts';
import { addCommissioningCommands, addServiceCommands } from './operate/commands.ts';
import { addReportCommands } from './reports/commands.ts';
import { writeLogLine } from './service/systemd-journal.ts';
import { withSqlite } from './with-sqlite.ts';

const program = new Command('casement')
  .description('Keeps rooms fresh and warm on little heat.')
  .version(manifest.version)
  .exitOverride();

// Each command is loaded on demand, so that the service holds none of the others in memory.
program
  .command('demo')
  .description('run a simulated school, with nothing else installed')
  .option('--speed <times>', 'how much faster than real time', numberFrom(1, 100_000), 60)
  .option('--minutes <count>', 'stop after this many simulated minutes', numberFrom(0))
  .option(
    '--port <port>',
    "the embedded broker's port (default: 1883, or any that is free)",
    numberFrom(0, 65_535),
  )
  .action(async (options) => (await import('./trials/demo.ts')).demo(options));

program
  .command('run')
  .description('run the service')
  .addOption(config())
  .addOption(data())
  .action(async (options) => (await import('./service/run.ts')).run(options));

program
  .command('check')
  .description('validate a site file')
  .argument('[file]', 'the site file', INSTALLED_SITE)
  .addOption(json())
  .action(async (file, options) => (await import('./service/check.ts')).check(file, options));

program
  .command('safe-state')
  .description('switch every local output off')
  .addOption(config())
  .addOption(data())
  .action(async (options) => (await import('./service/safe-state.ts')).safeState(options));

addServiceCommands(program);
addCommissioningCommands(program);
addReportCommands(program);
addAlarmCommands(program);

program
  .command('why')
  .description('say what a room is doing and why, now or at a past time')
  .argument('<room>', "the room's name")
  .argument('[time...]', 'such as 14:05, 9am, yesterday 14:05 or 2027-01-11 14:05 (default: now)')
  .addOption(data())
  .option('--timezone <zone>', "the zone of times typed and shown (default: the site's)", timeZone)
  .addOption(json())
  .action(async (room, time, options) => (await import('./operate/why.ts')).why(room, time, options));

program
  .command('backup')
  .description('save history, state and the site file, with the service running or not')
  .argument('<file>', 'the new backup, such as casement-2027-01-11.db.gz')
  .addOption(config())
  .addOption(data())
  .action(async (file, options) =>
    (await withSqlite(() => import('./operate/backup.ts'))).backup(file, options),
  );

program
  .command('restore')
  .description('put a backup in place of the present data, which is set aside')
  .argument('<file>', 'the backup')
  .addOption(config())
  .addOption(data())
  .action(async (file, options) =>
    (await withSqlite(() => import('./operate/restore.ts'))).restore(file, options),
  );

program
  .command('replay')
  .description('feed recorded readings through a room, and show what it decides')
  .argument('<recording>', "a CO2 logger's CSV export")
  .option('--config <file>', 'a site file (default: a room with a window, heating and default settings)')
  .option('--room <name>', "which of the site's rooms (default: the first)")
  .option('--series <name>', "which of the recording's sensors (default: the one with most readings)")
  .option('--timezone <zone>', "the zone of times that name none (default: the site's)", timeZone)
  .addOption(new Option('--date-order <order>', 'day or month first').choices(['dmy', 'mdy']))
  .option('--co2-column <name>', 'which column holds CO2')
  .addOption(json())
  .action(async (recording, options) =>
    (await import('./trials/replay.ts')).replayCommand(recording, options),
  );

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
  .action(async (options) => (await import('./trials/simulate.ts')).simulateCommand(options));

program
  .command('cosim')
  .description('control another building model, one JSON line in and one out')
  .addOption(config())
  .action(async (options) => (await import('./trials/cosim.ts')).cosim(options));

addLifeCycleCommands(program);
addFleetCommands(program);

// A reader that has gone, such as `head`, wants no more. A lost log must not stop the service.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));
process.stderr.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
  writeLogLine('error', messageOf(error));
  // Only once the message is out: a failed command may have left a socket or a thread open.
  process.stderr.write('', () => process.exit(error instanceof InputError ? 2 : 1));
}
