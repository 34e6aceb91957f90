import type { Site } from '../config/site.ts';
import type { ContainerLinkParts } from '../hub/containers.ts';

/** Returns a function that closes them. */
export type StartContainers = (parts: ContainerLinkParts) => () => void;

/** Loads and checks a site's containers, if it has any. */
export async function loadContainers({ containers }: Site): Promise<StartContainers | undefined> {
  if (!containers) return undefined;
  const { checkContainers, startContainers } = await import('../hub/containers.ts');
  checkContainers(containers);
  return (parts) => startContainers(containers, parts);
}
