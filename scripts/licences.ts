import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The build writes it, since minifying drops the notices that bundled packages must carry. */
export const NOTICES_FILE = 'dist/THIRD-PARTY-LICENSES.txt';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[sc]e|copying|notice)/i;

/** Credits each package that one of these source files belongs to, with its own licence text. */
export function noticesFor(files: string[]): string {
  const folders = new Set(files.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = new Set([...folders].map(noticeOf));
  const heading =
    'Casement includes code from these packages, each under its own terms. ' +
    'The source of each is on npm, under its name and version.\n';
  return [heading, ...[...notices].sort()].join(`\n${'-'.repeat(80)}\n`);
}

function noticeOf(folder: string): string {
  const read = (name: string): string => readFileSync(join(folder, name), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => LICENCE_FILE.test(file))
    .map(read);
  if (!license && texts.length === 0) throw new Error(`${name} has no licence, so it cannot be bundled.`);
  const credit = author ? `, by ${author.name ?? author}` : '';
  return `${[`${name} ${version} (${license ?? 'terms below'})${credit}`, ...texts].join('\n\n')}\n`;
}
