/** The trackers that `--tracker` can name. Each file exports `trackerFrom`, and is loaded when it is chosen. */
export const REMOTE_TRACKERS = {
  github: () => import('./github.js'),
  gitea: () => import('./gitea.js'),
};

export const TRACKER_NAMES = ['local', ...Object.keys(REMOTE_TRACKERS)] as ('local' | keyof typeof REMOTE_TRACKERS)[];
