import { join } from 'node:path';
import { withSqlite } from '../common/lean-wasm.ts';
import { silentLog } from '../common/log.ts';
import { answerWith } from '../common/on-thread.ts';
import { readWrittenSite } from '../config/read-site.ts';
import { readDatabase } from '../rpc/history-client.ts';
import { LastGoodSite } from '../safe-state/last-good-site.ts';
import type { BackupJob } from './make-backup.ts';
import { withoutSecrets } from './secrets.ts';
import { readUploads } from './uploads.ts';

answerWith(async ({ siteFile, dataFolder, workFolder, backupPath, wallMs }: BackupJob) => {
  // Only a site that has passed its checks is sure to have its secrets where they are looked for.
  const lastGood = new LastGoodSite({ config: siteFile, data: dataFolder }, silentLog);
  const { text } = lastGood.standIn() ?? readWrittenSite(siteFile);
  const { wrapBackup } = await withSqlite(() => import('../history/backup-file.ts'));
  const copyPath = join(workFolder, 'copy.db');
  await readDatabase(dataFolder, async (database) => database.copyTo(copyPath));
  const uploads = readUploads(dataFolder, text);
  await wrapBackup(copyPath, { wallMs, uploads, ...withoutSecrets(text) }, backupPath);
});
