import type { Command } from 'commander';
import { withSqlite } from '../../common/lean-wasm.ts';
import { config, data, json, numberFrom, ROOM, timeZone } from '../arguments.ts';

/** These reach a gateway through its data folder. */
export function addEverydayCommands(program: Command): void {
  program
    .command('status')
    .description('show every room, or one with its sensors')
    .argument('[room]', ROOM)
    .addOption(data())
    .addOption(json())
    .action(async (room, options) => (await import('./status.ts')).status(room, options));

  program
    .command('set')
    .description('override a room for a while, or say that the building is away')
    .argument('[room]', ROOM)
    .option('--window <opening>', 'open, shut, a share such as 0.5, or 50%')
    .option('--shade <position>', 'up, down, a share of the way down such as 0.5, or 50%')
    .option('--boost', 'run the fan or air unit at full speed')
    .option('--heat-to <celsius>', 'keep this temperature, from 12 to 26', numberFrom(12, 26))
    .option('--quiet', 'move the window as little as possible, and rest the fan')
    .option('--minutes <count>', 'for how long (default: 30)', numberFrom(0, 1440))
    .option('--auto', 'end every override')
    .option('--reset-preferences', 'forget what the room has taken up from repeated overrides')
    .option('--away <days>', 'nobody is in the building for this long; 0 ends it', numberFrom(0, 366))
    .addOption(data())
    .addOption(json())
    .action(async (room, options) => (await import('./set.ts')).set(room, options));

  program
    .command('why')
    .description('say what a room is doing and why, now or at a past time')
    .argument('<room>', ROOM)
    .argument('[time...]', 'such as 14:05, 9am, yesterday 14:05 or 2027-01-11 14:05 (default: now)')
    .addOption(data())
    .option('--timezone <zone>', "the zone of times typed and shown (default: the site's)", timeZone)
    .addOption(json())
    .action(async (room, time, options) => (await import('./why.ts')).why(room, time, options));

  program
    .command('backup')
    .description('save history, state and the site file, with the service running or not')
    .argument('<file>', 'the new backup, such as casement-2027-01-11.db.gz')
    .addOption(config())
    .addOption(data())
    .action(async (file, options) => (await withSqlite(() => import('./backup.ts'))).backup(file, options));

  program
    .command('restore')
    .description('put a backup in place of the present data, which is set aside')
    .argument('<file>', 'the backup')
    .addOption(config())
    .addOption(data())
    .action(async (file, options) => (await withSqlite(() => import('./restore.ts'))).restore(file, options));
}
