import { type Command, InvalidArgumentError, Option } from 'commander';
import { countFrom, data, json } from '../arguments.ts';

function jsonValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`It must be JSON, such as '{"room":"b12"}'.`);
  }
}

export function addLifeCycleCommands(program: Command): void {
  const lifecycle = program.command('lifecycle').description('check, fire and watch life cycles');
  const client = () => import('./client.ts');
  const as = (): Option => new Option('--as <name>', 'who is publishing').default('cli');
  const onService = (usage: string, description: string): Command =>
    lifecycle.command(usage).description(description).addOption(data());

  lifecycle
    .command('check <model>')
    .description('look for flaws in a model file, or in the built-in net Reading or Segment')
    .addOption(json())
    .action(async (model, options) => (await import('./check.ts')).check(model, options));

  lifecycle
    .command('export <model>')
    .description('print a model file or a built-in net for other tools')
    .addOption(new Option('--format <format>', 'Graphviz or PNML').choices(['dot', 'pnml']).default('dot'))
    .action(async (model, options) => (await import('./check.ts')).exportNet(model, options));

  onService('publish <system> <item> <transition>', 'fire a transition on an item')
    .option('--tags <json>', 'set these on the tokens that come out', jsonValue)
    .option('--replica <id>', 'take this replica', countFrom(0))
    .option('--new-item <id>', 'name the item that a composition starts')
    .option('--id <id>', 'a repeat of this id is not run again')
    .addOption(as())
    .addOption(json())
    .action(async (system, item, transition, options) =>
      (await client()).publish({ system, item, transition }, options),
    );

  onService('watch [system] [item]', "follow firings and handlers' results")
    .option('--transition <name>', 'only this transition')
    .option('--tags <json>', 'only what carries these tags', jsonValue)
    .option('--after <sequence>', 'catch up from here; 0 is the start (default: now)', countFrom(0))
    .option('--count <events>', 'stop after this many', countFrom(0))
    .option('--json-lines', 'print each event as a line of JSON')
    .addOption(as())
    .action(async (system, item, options) => (await client()).watch({ system, item }, options));

  onService('show [system] [item]', "list the models, a model's items, or an item's tokens")
    .addOption(json())
    .action(async (system, item, options) => (await client()).show({ system, item }, options));

  onService('discard <system> <item>', 'forget an item that will never end').action(
    async (system, item, options) => (await client()).discard({ system, item }, options),
  );
}
