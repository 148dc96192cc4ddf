// Preloaded, it runs $FAULT in a shell just before a file is renamed over the
// file $FAULT_AT. If that fails, so does the rename, as on a full disk.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rename(const char *from, const char *to) {
  char at[PATH_MAX];
  if (realpath(getenv("FAULT_AT"), at) && !strcmp(to, at) &&
      system(getenv("FAULT"))) {
    errno = ENOSPC;
    return -1;
  }
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
