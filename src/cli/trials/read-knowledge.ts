import { InputError } from '../../common/errors.ts';
import type { Site } from '../../config/site.ts';
import { type Knowledge, knowledgeFrom } from '../../control/learning/knowledge.ts';
import { knowledgeKey } from '../../room/saved-knowledge.ts';
import { askGateway } from '../../rpc/client.ts';

/** Fewer times of day than this say too little about who uses a room. */
const MIN_SLOTS_SEEN = 6;

/** Reads what the site's rooms have learned on the gateway that keeps `dataFolder`. */
export async function readKnowledge(site: Site, dataFolder: string): Promise<Map<string, Knowledge>> {
  const all = new Map<string, Knowledge>();
  const untaught: string[] = [];
  for (const room of Object.keys(site.rooms)) {
    const knowledge = knowledgeFrom(await askGateway(dataFolder, { kind: 'saved', key: knowledgeKey(room) }));
    if (knowledge && knowledge.habits.daysSeen.filter(Boolean).length >= MIN_SLOTS_SEEN)
      all.set(room, knowledge);
    else untaught.push(room);
  }
  if (all.size === 0)
    throw new InputError(
      `No room in ${dataFolder} has learned enough yet. Give the service a week, or leave out --learned.`,
    );
  if (untaught.length > 0)
    console.error(
      `These have learned too little, so they are modelled as typical rooms: ${untaught.join(', ')}.`,
    );
  return all;
}
