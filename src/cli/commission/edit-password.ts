import { existsSync, realpathSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { replaceFile, syncFolder, syncFolderSync } from '../../common/durable-file.ts';
import { codeOf, InputError } from '../../common/errors.ts';
import { INSTALLED_DATA, leaveRootFor, withoutRootFor } from '../../common/service-account.ts';
import { MAX_SITE_BYTES, readTextFile } from '../../common/text-file.ts';
import { hashPassword, passwordFileIn } from '../../web/editing/password.ts';
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from '../../web/settings.ts';

const PRIVATE_MODE = 0o600;

/** Turns editing on the web page on, or off. A running service needs no reload. */
export async function editPassword(options: { config: string; data: string; off?: boolean }): Promise<void> {
  const { config, data, off } = options;
  if (!existsSync(data))
    throw new InputError(
      `There is no folder ${data}. Run "sudo casement install" first, or name it with --data.`,
    );
  const file = passwordFileIn(data);
  try {
    if (off) {
      rmSync(file, { force: true });
      return console.log('Editing on the web page is off.');
    }
    const hash = await hashPassword(await askPassword());
    if (resolve(data) === INSTALLED_DATA) handOver(config, join(INSTALLED_DATA, 'site.json'));
    leaveRootFor(file);
    await replaceFile(file, hash, PRIVATE_MODE);
    await syncFolder(data);
  } catch (error) {
    throw codeOf(error) === 'EACCES'
      ? new InputError(`This user may not write in ${data}. Use sudo.`)
      : error;
  }
  console.log(
    'The editing password is set. Whoever has it can change the building under Settings on the web page.',
  );
}

/** At a terminal it is asked for twice, and not shown. Otherwise it is the first line of the input. */
async function askPassword(): Promise<string> {
  const terminal = process.stdin.isTTY === true;
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const input = createInterface({ input: process.stdin, output, terminal });
  const lines = input[Symbol.asyncIterator]();
  const ask = async (prompt: string): Promise<string> => {
    if (terminal) process.stderr.write(prompt);
    const { value = '' } = await lines.next();
    if (terminal) process.stderr.write('\n');
    return value;
  };
  try {
    const password = await ask('New editing password: ');
    if (password.length < MIN_PASSWORD_LENGTH || password.length > MAX_PASSWORD_LENGTH)
      throw new InputError(
        `The password must have ${MIN_PASSWORD_LENGTH} to ${MAX_PASSWORD_LENGTH} characters.`,
      );
    if (terminal && (await ask('The same again: ')) !== password)
      throw new InputError('The two passwords differ, so nothing is changed.');
    return password;
  } finally {
    input.close();
  }
}

/**
 * The unit lets the service write only in its data folder, so the site file moves there and leaves a link. Modules and
 * password files stay behind, out of the service's reach. At every step, the old path names the whole text.
 */
function handOver(siteFile: string, target: string): void {
  const text = withoutRootFor(siteFile, () => readTextFile(siteFile, MAX_SITE_BYTES));
  if (dirname(realpathSync(siteFile)) === realpathSync(dirname(target))) return;
  withoutRootFor(target, () => {
    // One is left there when an editor has replaced the link with a file.
    if (existsSync(target)) renameSync(target, `${target}.old`);
    writeFileSync(target, text, { flag: 'wx', mode: 0o640, flush: true });
    syncFolderSync(dirname(target));
  });
  const draft = `${siteFile}.new`;
  rmSync(draft, { force: true });
  symlinkSync(target, draft);
  renameSync(draft, siteFile);
  syncFolderSync(dirname(siteFile));
  console.log(
    `The site file has moved to ${target}, where the service may write, and ${siteFile} is now a link to it.\n` +
      `To edit it by hand, run "sudoedit -u casement ${target}".`,
  );
}
