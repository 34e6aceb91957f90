import { answerWith } from '../common/on-thread.ts';
import { MAX_SITE_BYTES, readTextFile } from '../common/text-file.ts';
import { parseSite } from './read-site.ts';

answerWith(({ path, text }: { path: string; text: string | undefined }) => {
  const source = text ?? readTextFile(path, MAX_SITE_BYTES);
  return { site: parseSite(source, path), text: source };
});
