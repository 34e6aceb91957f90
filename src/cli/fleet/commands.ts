import { type Command, Option } from 'commander';
import { config, countFrom, json, numberFrom, timeZone } from '../arguments.ts';

const worst = (): Option =>
  new Option('--worst <count>', 'list only this many rooms (default: 5000)').argParser(countFrom(0, 5000));

/** Adds a command that runs a tool, with the options that `onFleet` reads. */
function treeCommand(fleet: Command, name: string, deadlineSeconds = 20): Command {
  return fleet
    .command(name)
    .addOption(config())
    .option('--broker <url>', "the fleet's broker (default: the site file's)")
    .option('--username <name>', 'with --broker; the password is read from CASEMENT_MQTT_PASSWORD')
    .option('--ca-file <file>', 'with --broker, the certificate authority to trust')
    .option('--cert-file <file>', 'with --broker, a client certificate')
    .option('--key-file <file>', "with --broker, that certificate's key")
    .option('--gateways <names>', 'only these, with commas between (default: all)', (names) =>
      names.split(','),
    )
    .option('--fan-out <count>', 'the most children that a node has', countFrom(2, 64), 8)
    .option(
      '--deadline <seconds>',
      'the longest that a round may take',
      numberFrom(0.1, 3600),
      deadlineSeconds,
    )
    .addOption(json());
}

const signWith = (): Option =>
  new Option('--sign-with <file>', 'a private key that the gateways pin').makeOptionMandatory();

export function addFleetCommands(program: Command): void {
  const fleet = program.command('fleet').description('work on many gateways as one');

  treeCommand(fleet, 'status')
    .description('show every room of every gateway, worst first')
    .addOption(worst())
    .action(async (options) => (await import('./status.ts')).fleetStatus(options));

  treeCommand(fleet, 'report', 300)
    .description("judge the air in every gateway's history, worst room first")
    .option('--from <time>', 'a first day such as 2027-01-11, or a time (default: a week before --to)')
    .option('--to <time>', 'a last day, which is included, or a time (default: now)')
    .option('--timezone <zone>', "the zone of those two (default: this machine's)", timeZone)
    .option('--standard <name>', 'as for "casement report"', 'en16798')
    .option('--outdoor-ppm <level>', 'CO2 in outdoor air (default: 420)', numberFrom(300, 1000))
    .addOption(worst())
    .action(async (options) => (await import('./report.ts')).fleetReport(options));

  treeCommand(fleet, 'rollout')
    .description("change every gateway's site file, trying a few first")
    .argument('<patch>', 'a JSON file with the keys to change; null removes one')
    .addOption(signWith())
    .option('--check', 'only check it everywhere')
    .option('--canaries <count>', 'how many gateways try it first', countFrom(1), 3)
    .option(
      '--trial <minutes>',
      'how long they, and then the rest, must stay healthy',
      numberFrom(0.01, 1440),
      10,
    )
    .option('--skip-offline', 'go ahead without gateways that are offline')
    .action(async (patch, options) => (await import('./rollout.ts')).fleetRollout(patch, options));

  treeCommand(fleet, 'budget', 10)
    .description('share a limit on heating power among gateways by need, until stopped')
    .requiredOption('--limit-kw <kW>', 'the most heating that may be on at once', numberFrom(0.01, 1e9))
    .option('--check', "only check that the gateways' shares fit the limit")
    .addOption(signWith())
    .action(async (options) => (await import('./budget.ts')).fleetBudget(options));

  treeCommand(fleet, 'run')
    .description('send a tool down the tree, and print its result')
    .argument('<tool>', 'a JavaScript module whose default export holds the hooks')
    .argument('[args...]', "the tool's arguments")
    .addOption(signWith())
    .option('--expires <minutes>', 'when gateways stop the tool, and refuse it', numberFrom(0.1, 1440), 10)
    .action(async (tool, args, options) => (await import('./run.ts')).fleetRun(tool, args, options));

  fleet
    .command('keygen')
    .description('make a key for signing code and rollouts')
    .argument('<file>', 'where to save the private key')
    .addOption(json())
    .action(async (file, options) => (await import('./keygen.ts')).fleetKeygen(file, options));
}
