// The flags and questions of `pinax add` that fill in a database's access settings.
import { accessSettings } from '../../model/access.js';
import type { ProfileMode } from '../../model/profile.js';
import type { Settings, SourceType } from '../source-type.js';

export interface AccessOptions {
  deny?: string[];
  profile?: ProfileMode;
}

export interface AccessQuestions {
  /** `isFile` decides the default answer: a file is sampled, and a server is not. */
  profile(isFile: boolean): Promise<ProfileMode>;
}

/** The schemas of the options that are lists. Their items are added to those that the source has already. */
export const ACCESS_LISTS = { deny: accessSettings.deny };

/** The settings that the user has chosen with a flag, or now chooses by answering. They replace those that the source has. */
export async function chooseAccess(
  type: SourceType,
  { url }: Settings,
  options: AccessOptions,
  ask?: AccessQuestions,
): Promise<Settings> {
  const profile = options.profile ?? ('profile' in type.settings ? await ask?.profile(!url) : undefined);
  return profile === undefined ? {} : { profile };
}
