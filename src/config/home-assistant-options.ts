import * as v from 'valibot';
import { described, flag, numberIn, optional, section } from '../common/options.ts';
import { topic } from '../mqtt/options.ts';

const settings = section({
  prefix: optional("Home Assistant's discovery prefix.", topic, 'homeassistant'),
  statusTopic: optional(
    'Where Home Assistant says that it is online or offline.',
    topic,
    'homeassistant/status',
  ),
  minutes: optional('How long a command from there holds. Default: 30.', numberIn(1, 1440)),
  awayDays: optional(
    'How long a room stays away, or its heating off, once switched so.',
    numberIn(1, 366),
    14,
  ),
});

export const homeAssistantOptions = described(
  'Shows each room in Home Assistant, by MQTT discovery.',
  v.union(
    [flag, settings],
    'must be true, false, or an object with "prefix", "statusTopic", "minutes" or "awayDays"',
  ),
);

export type HomeAssistantOptions = v.InferOutput<typeof homeAssistantOptions>;
export type HomeAssistantSettings = v.InferOutput<typeof settings>;

export function homeAssistantSettings(options: HomeAssistantOptions): HomeAssistantSettings {
  return typeof options === 'object' ? options : v.parse(settings, {});
}
