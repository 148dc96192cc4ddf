// Preloaded, it runs $FAULT in a shell just before a file is renamed to a name
// that ends in $FAULT_AT. If that fails, so does the rename, as on a full disk.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rename(const char *from, const char *to) {
  const char *at = getenv("FAULT_AT");
  if (strlen(to) >= strlen(at) && !strcmp(to + strlen(to) - strlen(at), at) &&
      system(getenv("FAULT"))) {
    errno = ENOSPC;
    return -1;
  }
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
