"""Reads the symbols, machine code and register counts of a cubin."""

import struct
from pathlib import Path

SYMBOL_BYTES = 24
# In .nv.info, the format of an entry that states its size, and the entry that
# holds a function's register count.
SIZED_ENTRY = 4
REGISTER_COUNT = 0x2F


def name_at(table: bytes, offset: int) -> str:
    return table[offset : table.index(0, offset)].decode()


class Cubin:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        (start,) = struct.unpack_from("<Q", data, 0x28)
        size, count, names = struct.unpack_from("<HHH", data, 0x3A)
        headers = [
            struct.unpack_from("<I20xQQ", data, start + size * index)
            for index in range(count)
        ]
        self.sections = {
            name_at(data, headers[names][1] + name): data[offset : offset + length]
            for name, offset, length in headers
        }
        self.symbols = [
            name_at(self.sections[".strtab"], name)
            for (name,) in struct.iter_unpack(
                f"<I{SYMBOL_BYTES - 4}x", self.sections[".symtab"]
            )
        ]

    def code(self, symbol: str) -> bytes | None:
        return self.sections.get(f".text.{symbol}")

    def registers(self) -> dict[str, int]:
        """The count of each function that has code here."""
        info, offset, counts = self.sections.get(".nv.info", b""), 0, {}
        while offset < len(info):
            form, entry, size = struct.unpack_from("<BBH", info, offset)
            offset += 4
            if form == SIZED_ENTRY:
                if entry == REGISTER_COUNT:
                    symbol, count = struct.unpack_from("<II", info, offset)
                    counts[self.symbols[symbol]] = count
                offset += size
        return {name: count for name, count in counts.items() if self.code(name)}
