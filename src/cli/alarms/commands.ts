import { type Command, Option } from 'commander';
import { config, data, json } from '../arguments.ts';

/** It has no default, since naming a folder passes over the site file's PostgreSQL. */
const ownData = (): Option =>
  new Option(
    '--data <folder>',
    "the service's data folder, for its own alarms in place of those in PostgreSQL",
  );

export function addAlarmCommands(program: Command): void {
  const alarms = program.command('alarms').description('list or acknowledge alarms, or test the alerts');

  alarms
    .command('list', { isDefault: true })
    .description('list alarms that are on, or that nobody has acknowledged')
    .option('--history', "list this gateway's past alarms too, with the newest first")
    .addOption(config())
    .addOption(ownData())
    .addOption(json())
    .action(async (options) => (await import('./alarms.ts')).listAlarms(options));

  alarms
    .command('ack')
    .description('acknowledge an alarm')
    .argument('<id>', 'as listed, such as east-wing/b12/frost')
    .option('--by <name>', 'who acknowledges it (default: your login name)')
    .addOption(config())
    .addOption(ownData())
    .addOption(json())
    .action(async (id, options) => (await import('./alarms.ts')).acknowledgeAlarm(id, options));

  alarms
    .command('test')
    .description('have the running service send a test alert')
    .argument('[channel]', 'a name in "alerts" (default: every one)')
    .addOption(data())
    .addOption(json())
    .action(async (channel, options) => (await import('./alarms.ts')).testAlerts(channel, options));
}
