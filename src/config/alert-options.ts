import * as v from 'valibot';
import { described, flag, numberIn, optional, section, text } from '../common/options.ts';
import { weeklyOptions } from '../control/calendar-options.ts';
import { loginEntries } from '../mqtt/options.ts';
import { named } from './room-options.ts';

const MAX_CHANNELS = 16;
const MAX_RECIPIENTS = 20;
const WORKING_HOURS = [{ days: ['mon', 'tue', 'wed', 'thu', 'fri'], from: '08:00', to: '17:00' }];

function address(protocols: RegExp, message: string, path = /^/): v.GenericSchema<string> {
  const isValid = (value: string): boolean => {
    const url = URL.parse(value);
    return url !== null && protocols.test(url.protocol) && url.hostname !== '' && path.test(url.pathname);
  };
  return v.pipe(text, v.check(isValid, message));
}

const webAddress = address(/^https?:$/, 'must look like https://host/path');
const mailbox = v.pipe(text, v.rfcEmail('must be one plain address, such as "caretaker@example.org"'));

const serverEntries = {
  ...loginEntries,
  caFile: optional("The certificate authority to trust, in place of the system's.", text),
};

const httpEntries = {
  ...serverEntries,
  token: optional('A bearer token, in place of a password.', text),
  tokenFile: optional('A file that holds the token.', text),
};

const messageEntries = {
  pageUrl: optional('The address of the web page, for links. Default: worked out from "web".', webAddress),
  weeklySummary: optional("Send a summary of the week's alarms each Monday.", flag, false),
};

const HOURS = 'When alarms that can wait are sent. Those that can harm a room go at any hour.';
const workingHours = v.pipe(weeklyOptions, v.nonEmpty('must have at least one entry'));

const channelOptions = v.variant('driver', [
  section({
    driver: v.literal('ntfy'),
    url: described(
      "The topic's address. On a public server, choose a name that nobody could guess.",
      address(/^https?:$/, 'must end in the topic, as in https://ntfy.sh/TOPIC', /\/[\w-]{1,64}$/),
    ),
    ...httpEntries,
    ...messageEntries,
    hours: optional(HOURS, workingHours, WORKING_HOURS),
  }),
  section({
    driver: v.literal('email'),
    url: described(
      'The mail server.',
      address(/^smtps?:$/, 'must look like smtp://host:587 or smtps://host:465', /^\/?$/),
    ),
    from: mailbox,
    to: v.pipe(
      v.array(mailbox, 'must be a list in [ ]'),
      v.nonEmpty('must name at least one address'),
      v.maxLength(MAX_RECIPIENTS, `may have ${MAX_RECIPIENTS} addresses at most`),
    ),
    ...serverEntries,
    ...messageEntries,
    hours: optional(HOURS, workingHours, WORKING_HOURS),
  }),
  section({
    driver: v.literal('webhook'),
    url: described('The address that gets a JSON POST.', webAddress),
    ...httpEntries,
    ...messageEntries,
    hours: optional(`${HOURS} Absent: always.`, workingHours),
  }),
  section({
    driver: v.literal('heartbeat'),
    url: described('The address that gets a GET while control runs.', webAddress),
    ...httpEntries,
    everyMinutes: v.optional(numberIn(1, 1440), 5),
  }),
]);

export const alertsOptions = named('channel', MAX_CHANNELS, channelOptions);

export type ChannelOptions = v.InferOutput<typeof channelOptions>;
export type EmailOptions = Extract<ChannelOptions, { driver: 'email' }>;
export type HttpChannelOptions = Exclude<ChannelOptions, EmailOptions>;
export type MessageChannelOptions = Exclude<ChannelOptions, { driver: 'heartbeat' }>;

/** These are paths as the site file writes them. */
export function secretFilesOfChannel(options: ChannelOptions): string[] {
  return [options.passwordFile, 'tokenFile' in options ? options.tokenFile : undefined].flatMap(
    (path) => path ?? [],
  );
}
