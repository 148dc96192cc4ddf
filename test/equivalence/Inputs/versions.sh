#!/usr/bin/env bash
# versions.sh HEADER: writes old.cu and new.cu, in which PICK chooses one version or the other.
set -euo pipefail
{ echo '#define PICK(old, new) old'; cat "$1"; } >old.cu
{ echo '#define PICK(old, new) new'; cat "$1"; } >new.cu
