"""Copies standard input to a file as a Windows editor might save it.

The copy has a byte-order mark, CRLF, tabs, a Latin-1 comment and no final newline.
"""

import re
import sys
from pathlib import Path

text = sys.stdin.buffer.read().rstrip(b"\n").replace(b"accent", b"d\xe9bit")
text = re.sub(rb"(?m)^(  )+", lambda run: b"\t" * (len(run[0]) // 2), text)
Path(sys.argv[1]).write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
