"""Runs a command, joins its two outputs, and insists on one exit status."""

import subprocess
import sys

wanted = int(sys.argv[1])
status = subprocess.call(sys.argv[2:], stderr=subprocess.STDOUT)
if status != wanted:
    sys.exit(f"exit status {status}, not {wanted}")
