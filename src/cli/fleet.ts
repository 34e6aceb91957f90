import { type Command, Option } from 'commander';
import { config, json, numberFrom } from './arguments.ts';

/** Adds a command that runs a tool, with the options that `onFleet` reads. */
export function treeCommand(fleet: Command, name: string, deadlineSeconds = 20): Command {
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
    .option('--fan-out <count>', 'the most children that a node has', numberFrom(2, 64), 8)
    .option(
      '--deadline <seconds>',
      'the longest that a round may take',
      numberFrom(0.1, 3600),
      deadlineSeconds,
    )
    .addOption(json());
}

export const signWith = (): Option =>
  new Option('--sign-with <file>', 'a private key that the gateways pin').makeOptionMandatory();

export function addFleetCommands(program: Command): void {
  const fleet = program.command('fleet').description('work on many gateways as one');

  treeCommand(fleet, 'status')
    .description('show every room of every gateway, worst first')
    .option('--worst <count>', 'list only this many rooms', numberFrom(0, 5000))
    .action(async (options) => (await import('./fleet-status.ts')).fleetStatus(options));

  treeCommand(fleet, 'run')
    .description('send a tool down the tree, and print its result')
    .argument('<tool>', 'a JavaScript module whose default export holds the hooks')
    .argument('[args...]', "the tool's arguments")
    .addOption(signWith())
    .option('--expires <minutes>', 'when gateways stop the tool, and refuse it', numberFrom(0.1, 1440), 10)
    .action(async (tool, args, options) => (await import('./fleet-run.ts')).fleetRun(tool, args, options));

  fleet
    .command('keygen')
    .description('make a key for signing code and rollouts')
    .argument('<file>', 'where to save the private key')
    .addOption(json())
    .action(async (file, options) => (await import('./fleet-keygen.ts')).fleetKeygen(file, options));
}
