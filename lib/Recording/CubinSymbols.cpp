// Reads the ELF symbol table of a cubin, checking every offset.
#include "regtrim/Recording/CubinSymbols.h"

#include "regtrim/Recording/BlobStore.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <elf.h>

namespace regtrim {

template <typename Record>
static Record recordAt(std::string_view Table, uint64_t Index) {
  Record Found;
  if (Index >= Table.size() / sizeof Found)
    throw std::runtime_error("cannot read the symbols of a cubin");
  std::memcpy(&Found, Table.data() + (Index * sizeof Found), sizeof Found);
  return Found;
}

static std::string_view nameAt(std::string_view Names, uint64_t Offset) {
  return Names.substr(Offset, Names.find('\0', Offset) - Offset);
}

/// Literals and tables, which hold code addresses or are numbered anew by any
/// edit.
static bool isCompilers(std::string_view Name) {
  return std::ranges::any_of(
      std::array{"$", "__cudart_", "__const", "__unnamed_", "__T", "_ZTV"},
      [&](const char *Prefix) { return Name.starts_with(Prefix); });
}

CubinSymbols readCubinSymbols(std::string_view Cubin) {
  const auto Header = recordAt<Elf64_Ehdr>(Cubin, 0);
  if (!Cubin.starts_with(ELFMAG) || Header.e_shoff > Cubin.size())
    throw std::runtime_error("cannot read the symbols of a cubin");
  auto Section = [&](uint64_t Index) {
    return recordAt<Elf64_Shdr>(Cubin.substr(Header.e_shoff), Index);
  };
  auto ContentsOf = [&](const Elf64_Shdr &Each) {
    return Cubin.substr(Each.sh_offset, Each.sh_size);
  };
  const std::string_view SectionNames = ContentsOf(Section(Header.e_shstrndx));

  CubinSymbols Found;
  for (unsigned Index = 0; Index < Header.e_shnum; ++Index) {
    const Elf64_Shdr Table = Section(Index);
    if (Table.sh_type != SHT_SYMTAB)
      continue;
    const std::string_view Names = ContentsOf(Section(Table.sh_link));
    for (uint64_t Entry = 0; Entry < Table.sh_size / sizeof(Elf64_Sym);
         ++Entry) {
      const auto Symbol = recordAt<Elf64_Sym>(ContentsOf(Table), Entry);
      if (!Symbol.st_size || !Symbol.st_shndx ||
          Symbol.st_shndx >= Header.e_shnum)
        continue;
      const std::string Name(nameAt(Names, Symbol.st_name));
      const Elf64_Shdr Home = Section(Symbol.st_shndx);
      const std::string_view HomeName = nameAt(SectionNames, Home.sh_name);
      const bool IsConstant = HomeName == ".nv.constant3";
      if (ELF64_ST_TYPE(Symbol.st_info) == STT_FUNC)
        Found.Functions.push_back(Name);
      if (!IsConstant && !HomeName.starts_with(".nv.global"))
        continue;
      const std::string_view Initial =
          HomeName == ".nv.global"
              ? ""
              : ContentsOf(Home).substr(Symbol.st_value, Symbol.st_size);
      if (isCompilers(Name)) {
        Found.Literals[Name] = Initial;
        continue;
      }
      const bool IsZero =
          Initial.find_first_not_of('\0') == std::string_view::npos;
      Found.Variables.push_back({Name, Symbol.st_size, IsConstant,
                                 IsZero ? "" : BlobStore::idOf(Initial)});
    }
  }
  return Found;
}

} // namespace regtrim
