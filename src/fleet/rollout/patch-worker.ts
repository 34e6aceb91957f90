import { answerWith } from '../../common/on-thread.ts';
import { type Patch, patchSite } from '../../config/editor/patch.ts';
import { parseSite } from '../../config/read-site.ts';

answerWith(({ siteFile, before, patch }: { siteFile: string; before: string; patch: Patch }) => {
  const after = patchSite(before, patch);
  return { after, site: parseSite(after, siteFile) };
});
