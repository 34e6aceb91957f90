import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { silentLog } from '../../../src/common/log.ts';
import { INSTALLED_DATA } from '../../../src/common/service-account.ts';
import { readSite } from '../../../src/config/read-site.ts';
import { alarmText } from '../../../src/language/render.ts';
import { ArchiveWatch } from '../../../src/service/archive-watch.ts';
import { Installation } from '../../support/installation.ts';
import { eventually } from '../../support/processes.ts';

const siteFileWith = (archiveFolder?: string) => new Installation({ history: { archiveFolder } }).config;

test('the installed service warns of an archive in its own /tmp, where files would not last', async () => {
  const watch = new ArchiveWatch(INSTALLED_DATA, silentLog);
  await watch.look(readSite(siteFileWith('/tmp/archive')));
  expect(alarmText(watch.warning)).toContain('The unit hides /tmp');
});

test('an archive folder out of reach raises an alarm at once, which ends when it is mended', async () => {
  const installation = new Installation();
  const inTheWay = join(installation.folder, 'disk');
  writeFileSync(inTheWay, '');
  // With cycles of a second, the archive's own first write is twelve minutes off.
  installation.configure({ history: { archiveFolder: join(inTheWay, 'archive') } });
  const { service, observer } = await installation.startObserved();
  const alarms = () => JSON.stringify(observer.at('rooms/lab/state').at(-1).alarms);

  await service.logged(/cannot be written to the archive folder .*disk\/archive\. Make it a folder/);
  await eventually(() => expect(alarms()).toContain('history-at-risk'));
  rmSync(inTheWay);
  await eventually(() => expect(alarms()).not.toContain('history-at-risk'));
});
