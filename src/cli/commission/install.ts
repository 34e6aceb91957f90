import { existsSync } from 'node:fs';
import { Machine } from '../../commissioning/machine.ts';
import { InputError, messageOf } from '../../common/errors.ts';
import { libc } from '../../common/libc.ts';
import { INSTALLED_DATA } from '../../common/service-account.ts';
import { INSTALLED_SITE } from '../arguments.ts';
import { archiveGrantOf } from './install-archive.ts';
import { type InstallStep, installSteps, SITE_FOLDER, uninstallSteps } from './install-steps.ts';
import { reachablePath } from './install-unit.ts';

export function install(options: { dryRun?: boolean; uninstall?: boolean }): void {
  const hasSite = !options.uninstall && existsSync(INSTALLED_SITE);
  const { folder, note } = hasSite ? archiveGrantOf(new Machine(), INSTALLED_SITE) : {};
  const steps = options.uninstall ? uninstallSteps() : checkedInstallSteps(folder);
  if (options.dryRun) {
    console.log('Nothing is changed. These would be the steps:');
    for (const { description } of steps) console.log(`  ${description}`);
    if (note) console.log(note);
    return;
  }
  if (!existsSync('/run/systemd/system')) throw new InputError('This machine does not run systemd.');
  if (process.getuid?.() !== 0) throw new InputError('This needs root. Run it with sudo, or add --dry-run.');
  for (const step of steps) take(step);
  console.log(
    options.uninstall
      ? `Uninstalled. ${SITE_FOLDER}, ${INSTALLED_DATA} and the user casement are kept.`
      : `Installed: the service starts at each boot. ${nextStep()}`,
  );
  if (note) console.log(note);
}

function checkedInstallSteps(archiveFolder: string | undefined): InstallStep[] {
  // Without it the service could not say that it is ready, and systemd would restart it for ever.
  libc();
  const programs = {
    node: reachablePath('Node', process.execPath),
    casement: reachablePath('Casement', process.argv[1] ?? ''),
  };
  return installSteps(programs, archiveFolder);
}

function take(step: InstallStep): void {
  console.log(step.description);
  try {
    step.take();
  } catch (error) {
    throw new Error(`That step failed (${messageOf(error)}). Mend the cause, and run this command again.`);
  }
}

/** Starting moves motors, so that is left to the installer. */
function nextStep(): string {
  const start = '"sudo systemctl restart casement"';
  return existsSync(INSTALLED_SITE)
    ? `To start it now, run ${start}.`
    : `Write ${INSTALLED_SITE} with "sudo casement init", and then run ${start}.`;
}
