import { codeOf, messageOf } from './errors.ts';

/** From npm 12, a package is compiled only if it is named so. Earlier releases accept the flag too. */
const ALLOW_SCRIPTS = '--allow-scripts=i2c-bus,epoll';
const REBUILD = `Run "sudo npm rebuild --global ${ALLOW_SCRIPTS} i2c-bus epoll", or "npm ci" in a checkout.`;

/** Tells from the loader's error why a hardware package cannot be used. */
export function whyNotLoaded(name: string, error: unknown): { cause: string; fix: string } {
  const [reason = ''] = messageOf(error).split('\n');
  if (reason.includes('Could not locate the bindings file')) {
    return {
      cause: `The package "${name}" was never compiled, because npm did not run its install script.`,
      fix: REBUILD,
    };
  }
  if (/NODE_MODULE_VERSION|did not self-register/.test(messageOf(error))) {
    return {
      cause: `The package "${name}" was compiled for another version of Node.`,
      fix: REBUILD,
    };
  }
  if (codeOf(error)?.endsWith('MODULE_NOT_FOUND')) {
    return {
      cause: `The package "${name}" is missing: npm could not compile it, or was told to omit optional packages.`,
      fix: 'Run "sudo apt install build-essential python3", and then install Casement again, with its optional packages.',
    };
  }
  return { cause: `The package "${name}" does not load (${reason}).`, fix: 'Install Casement again.' };
}

export function missingPackage(name: string, error: unknown): Error {
  const { cause, fix } = whyNotLoaded(name, error);
  return new Error(`${cause} ${fix}`, { cause: error });
}
