import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ObjectType } from '@bacnet-js/client';
import { stringify } from 'csv-stringify/sync';
import { NUMBERING_KEY, type Numbering, numberPoints } from '../../bacnet/numbering.ts';
import { pointsOf } from '../../bacnet/points.ts';
import { InputError } from '../../common/errors.ts';
import { readSite } from '../../config/read-site.ts';
import { SPREADSHEET } from '../../reports/csv.ts';
import { askGateway } from '../../rpc/client.ts';
import { DATABASE_NAME } from '../../store/sqlite/sqlite-storage.ts';
import { printJson } from '../terminal.ts';

export async function bacnetPoints(options: { config: string; data: string; json?: boolean }): Promise<void> {
  const site = readSite(options.config);
  const { bacnet } = site;
  if (!bacnet)
    throw new InputError(
      `${options.config} has no "bacnet". Add one such as "bacnet": { "deviceInstance": 1201 }.`,
    );
  const { points } = numberPoints(pointsOf(site), await savedNumbering(options.data));
  const rows = points.map(({ type, instance, name, description, unit, states, command }) => ({
    device: bacnet.deviceInstance,
    type: ObjectType[type].toLowerCase().replaceAll('_', '-'),
    instance,
    name,
    description,
    unit: unit?.symbol || null,
    states: states?.map((state, index) => `${index + 1} ${state}`).join(', ') ?? null,
    access: command && bacnet.writable ? 'commandable' : 'read-only',
    min: command?.range[0] ?? null,
    max: command?.range[1] ?? null,
  }));
  if (options.json) printJson({ points: rows });
  else process.stdout.write(stringify(rows, { ...SPREADSHEET, bom: true, header: true }));
}

/** An integrator wants the list before the gateway has ever run. */
async function savedNumbering(dataFolder: string): Promise<Numbering | undefined> {
  if (statSync(join(dataFolder, DATABASE_NAME), { throwIfNoEntry: false }))
    return (
      ((await askGateway(dataFolder, { kind: 'saved', key: NUMBERING_KEY })) as Numbering | null) ?? undefined
    );
  console.error(
    `There is no Casement data in ${dataFolder}, so these are the numbers that a new gateway would give.`,
  );
  return undefined;
}
