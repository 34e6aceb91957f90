import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { expect, test, vi } from 'vitest';
import { check } from '../../../src/cli/service/check.ts';

const INDEX = 'docs/README.md';
const pages = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));

function anchorsOf(page) {
  const headings = readFileSync(page, 'utf8').match(/^#+ .+/gm);
  return headings.map((heading) =>
    heading
      .replace(/^#+ /, '')
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test.each(pages)('every link in %s leads somewhere', (page) => {
  const links = [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(target) || (anchor !== '' && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the README leads to the index, and the index to every page', () => {
  expect(readFileSync('README.md', 'utf8')).toContain(`(${INDEX}`);
  const index = readFileSync(INDEX, 'utf8');
  const listed = pages.filter((page) => page.startsWith('docs/') && page !== INDEX);
  expect(listed.filter((page) => !index.includes(`(${relative('docs', page)})`))).toEqual([]);
});

test.each(pages)('every file of the source that %s names exists', (page) => {
  const text = readFileSync(page, 'utf8');
  const paths = [...text.matchAll(/`((?:src|test|bench|examples)\/[\w./-]*)`/g)].map(([, path]) => path);
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});

const siteFiles = pages
  .filter((page) => page === 'README.md' || page.startsWith('docs/guide/'))
  .flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/```jsonc\n(.*?)```/gs)].map(([, source], index) => ({
      name: `example ${index + 1} of ${page}`,
      source,
    })),
  );

test.for(siteFiles)('$name passes casement check', async ({ source }, { onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), 'casement-docs-'));
  const log = vi.spyOn(console, 'log').mockImplementation(() => {});
  onTestFinished(() => {
    log.mockRestore();
    rmSync(folder, { recursive: true });
  });
  for (const [, name] of source.matchAll(/[pP]asswordFile": "(.+?)"/g))
    writeFileSync(join(folder, name), `the password in ${name}`);
  for (const [, name] of source.matchAll(/"file": "(.+?\.ics)"/g))
    writeFileSync(join(folder, name), 'BEGIN:VCALENDAR\nEND:VCALENDAR\n');
  writeFileSync(join(folder, 'site.json'), source);
  await check(join(folder, 'site.json'), {});
  expect(log).toHaveBeenCalledWith(expect.stringContaining('is valid'));
});
