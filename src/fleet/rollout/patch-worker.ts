import { answerWith } from '../../common/on-thread.ts';
import { parseSite } from '../../config/read-site.ts';
import { type Patch, patchSite } from './patch.ts';

answerWith(({ siteFile, before, patch }: { siteFile: string; before: string; patch: Patch }) => {
  const after = patchSite(before, patch);
  return { after, site: parseSite(after, siteFile) };
});
