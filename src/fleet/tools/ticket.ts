import { id } from '../envelope.ts';
import type { Tool } from '../tool.ts';
import { namedResults } from './named-results.ts';

export const TICKET_TOOL = 'ticket';

/** A gateway adds `onTree`, which issues a ticket. */
export const ticketTool: Tool<unknown, unknown, [gateway: string, ticket: string]> = {
  checkCollated: namedResults(id),
};
