import { rmSync, statfsSync, writeFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { newFolder } from './instances.js';
import { launch, outputWith } from './processes.js';

/** A small file system in a mount namespace of its own. Only a command that starts with `enter` sees it. */
export async function smallDisk(megabytes) {
  const folder = newFolder();
  const mount = `mount -t tmpfs -o size=${megabytes}m small "$0" && echo mounted && cat`;
  const holder = launch(['unshare', '--mount', '--map-root-user', 'sh', '-c', mount, folder]);
  onTestFinished(() => void holder.child.stdin.end());
  await outputWith(holder, 'mounted');
  const fromOutside = `/proc/${holder.child.pid}/root${folder}`;
  return {
    folder,
    enter: ['nsenter', `--target=${holder.child.pid}`, '--user', '--mount', '--preserve-credentials'],
    /** Another program's file takes all the room but this. */
    fill(megabytesLeft = 0) {
      const { bavail, bsize } = statfsSync(fromOutside);
      writeFileSync(`${fromOutside}/filler`, Buffer.alloc(bavail * bsize - megabytesLeft * 2 ** 20), {
        flag: 'a',
      });
    },
    free: () => rmSync(`${fromOutside}/filler`),
  };
}
