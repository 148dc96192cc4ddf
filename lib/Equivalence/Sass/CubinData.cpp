// Reads the banks of constants from a cubin, which may be damaged.
#include "CubinData.h"

#include "regtrim/MachineCode/Attributes.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using support::endian::read32le;

namespace regtrim::emu::sass {
namespace {

/// Where the driver puts things in bank 0. The windows are generic addresses.
struct LaunchLayout {
  uint32_t Parameters, BlockSize, GridSize, StackPointer, DynamicShared;
  uint32_t LocalWindow, UserBankWindow, MemoryDescriptor;
  std::optional<uint32_t> SharedWindow, LaunchBankWindow, ParameterWindow;
};

/// For sm_8x, for sm_90, and for sm_100 and later.
constexpr LaunchLayout Layouts[] = {{.Parameters = 0x160,
                                     .BlockSize = 0,
                                     .GridSize = 0xc,
                                     .StackPointer = 0x28,
                                     .DynamicShared = 0x2c,
                                     .LocalWindow = 0x20,
                                     .UserBankWindow = 0x50,
                                     .MemoryDescriptor = 0x118,
                                     .SharedWindow = 0x18,
                                     .LaunchBankWindow = 0x40},
                                    {.Parameters = 0x210,
                                     .BlockSize = 0,
                                     .GridSize = 0xc,
                                     .StackPointer = 0x28,
                                     .DynamicShared = 0x2c,
                                     .LocalWindow = 0x20,
                                     .UserBankWindow = 0xd0,
                                     .MemoryDescriptor = 0x208,
                                     .ParameterWindow = 0x198},
                                    {.Parameters = 0x380,
                                     .BlockSize = 0x360,
                                     .GridSize = 0x370,
                                     .StackPointer = 0x37c,
                                     .DynamicShared = 0x2ac,
                                     .LocalWindow = 0x2f8,
                                     .UserBankWindow = 0x120,
                                     .MemoryDescriptor = 0x358,
                                     .ParameterWindow = 0x348}};

using ElfFile = object::ELF64LEFile;

} // namespace

class CubinReader {
public:
  CubinReader(const ElfFile &File, Program &Into) : File(File), Into(Into) {}

  Expected<CubinData> read(StringRef Kernel) {
    if (Error Failed = readSections())
      return Failed;
    if (Error Failed = readLaunchBank(Kernel))
      return Failed;
    if (Error Failed = readSymbols())
      return Failed;
    const std::string Constants = ".nv.constant2." + Kernel.str();
    addFixedBank(CompilerBank, Constants, finalBytesOf(Constants).str());
    if (Error Failed = readAddressBank())
      return Failed;
    Into.ConstantAliases = Data.Aliases;
    return std::move(Data);
  }

private:
  Error readSections() {
    ElfFile::Elf_Shdr_Range Headers;
    if (Error Failed = File.sections().moveInto(Headers))
      return Failed;
    StringRef Names;
    if (Error Failed = File.getSectionStringTable(Headers).moveInto(Names))
      return Failed;
    for (const ElfFile::Elf_Shdr &Each : Headers) {
      const StringRef Name = Names.substr(Each.sh_name).split('\0').first;
      SectionNames.push_back(Name);
      HeaderNamed[Name] = &Each;
      if (const auto Bytes = expectedToOptional(File.getSectionContents(Each)))
        Data.Sections[Name] = toStringRef(*Bytes);
    }
    return Error::success();
  }

  /// Where the parameters begin tells the layout. If there are none, that is
  /// where the bank's section ends.
  Error readLaunchBank(StringRef Kernel) {
    const FunctionAttributes Attributes =
        parseAttributes(Data.Sections.lookup(".nv.info." + Kernel.str()));
    const uint64_t Begin =
        Attributes.Parameters.empty()
            ? Data.Sections.lookup(".nv.constant0." + Kernel.str()).size()
            : Attributes.ParameterOffset;
    const auto *Layout = find_if(Layouts, [&](const LaunchLayout &Each) {
      return Each.Parameters == Begin;
    });
    if (Layout == std::end(Layouts) ||
        Attributes.Parameters.size() != Into.Parameters.size())
      return failure("the cubin has the parameters in an unknown layout");

    for (const uint32_t Axis : {0, 1, 2}) {
      Data.KnownWords[Layout->BlockSize + 4 * Axis] =
          Operand::reg(BlockDim + Axis);
      Data.KnownWords[Layout->GridSize + 4 * Axis] =
          Operand::reg(GridDim + Axis);
    }
    Data.KnownWords[Layout->StackPointer] = Operand::immediate(LocalBytes);
    Data.KnownWords[Layout->DynamicShared] = Operand::reg(DynamicSharedBytes);
    setAddress(Layout->MemoryDescriptor, 0);
    setAddress(Layout->LocalWindow, LocalWindow);
    setAddress(Layout->SharedWindow, SharedWindow);
    setAddress(Layout->UserBankWindow, ConstantWindow + UserBank * BankBytes);
    setAddress(Layout->ParameterWindow, ConstantWindow + Layout->Parameters);
    setAddress(Layout->LaunchBankWindow, ConstantWindow);
    for (const auto [InPtx, InCubin] :
         zip(Into.Parameters, make_second_range(Attributes.Parameters)))
      addParameter(InPtx, Layout->Parameters + InCubin);
    return Error::success();
  }

  /// ptxas aligns a parameter within the bank, so it may pad more than the PTX
  /// does. Neighbours share an alias, since one load may take in several.
  void addParameter(Extent InPtx, uint32_t At) {
    const uint64_t Generic = ParameterAddress + InPtx.Begin;
    if (Data.Aliases.empty() ||
        Data.Aliases.back().Generic - Data.Aliases.back().Constant.Begin !=
            Generic - At)
      Data.Aliases.push_back({.Constant = {.Begin = At}, .Generic = Generic});
    Extent &All = Data.Aliases.back().Constant;
    All.Bytes = alignTo(At + InPtx.Bytes, 16) - All.Begin;
  }

  void setAddress(std::optional<uint32_t> At, uint64_t Address) {
    if (!At)
      return;
    Data.KnownWords[*At] = Operand::immediate(Lo_32(Address));
    Data.KnownWords[*At + 4] = Operand::immediate(Hi_32(Address));
  }

  Error readSymbols() {
    constexpr uint8_t SpaceBits = 0xe0, InShared = 0x40, InConstant = 0x80;
    constexpr uint32_t SharedAlignment = 128;
    if (Error Failed =
            File.symbols(HeaderNamed.lookup(".symtab")).moveInto(Symbols))
      return Failed;
    uint32_t SharedEnd = 0;
    std::vector<StringRef> SizedByLaunch;
    for (const ElfFile::Elf_Sym &Each : Symbols) {
      if (Each.getType() == ELF::STT_SECTION)
        continue;
      const StringRef Section = Each.st_shndx < SectionNames.size()
                                    ? SectionNames[Each.st_shndx]
                                    : "";
      if (Section.starts_with(".nv.constant2.")) {
        addUnlinkedConstant(nameOf(Each), finalBytesOf(Section).substr(
                                              Each.st_value, Each.st_size));
      } else if (Section == ".nv.constant3") {
        if (Each.st_value >= BankBytes ||
            Each.st_size > BankBytes - Each.st_value)
          return failure("a __constant__ variable lies outside its bank");
        placeConstant(
            nameOf(Each),
            {UserBank * BankBytes + Lo_32(Each.st_value), Lo_32(Each.st_size)});
      } else if ((Each.st_other & SpaceBits) == InConstant &&
                 Each.isUndefined()) {
        // Another file defines it, and may alone know its size.
        const uint32_t Bytes = Each.st_size && Each.st_size < BankBytes
                                   ? Lo_32(Each.st_size)
                                   : BankBytes;
        const uint32_t Begin = alignTo(EndOfConstants, 16);
        placeConstant(nameOf(Each), {Begin, Bytes});
        EndOfConstants = alignTo(Begin + Bytes, 16);
      } else if ((Each.st_other & SpaceBits) == InShared && !Each.st_size) {
        SizedByLaunch.push_back(nameOf(Each));
      } else if ((Each.st_other & SpaceBits) == InShared) {
        Data.Offsets[nameOf(Each)] = SharedEnd;
        SharedEnd += alignTo(Lo_32(Each.st_size), SharedAlignment);
      }
    }
    for (const StringRef Name : SizedByLaunch)
      Data.Offsets[Name] = SharedEnd;
    return Error::success();
  }

  void placeConstant(StringRef Symbol, Extent Place) {
    Data.Offsets[Symbol] = Place.Begin - UserBank * BankBytes;
    Data.Aliases.push_back(
        {.Constant = Place, .Generic = addressOfVariable(Symbol)});
  }

  /// Empty if the linker has yet to fill something in.
  StringRef finalBytesOf(StringRef Section) const {
    for (const char *Prefix : {".rel", ".rela"})
      if (!Data.Sections.lookup(Prefix + Section.str()).empty())
        return "";
    return Data.Sections.lookup(Section);
  }

  /// Until it is linked, code names one of the compiler's constants as it does
  /// a __constant__ variable. These get addresses past all the banks.
  void addUnlinkedConstant(StringRef Symbol, StringRef Bytes) {
    if (Bytes.empty() || Bytes.size() > 16)
      return;
    Data.Offsets[Symbol] = EndOfConstants - UserBank * BankBytes;
    setWords(EndOfConstants, Bytes);
    EndOfConstants += Bytes.size();
  }

  void setWords(uint32_t Address, StringRef Bytes) {
    for (uint32_t At = 0; At + 4 <= Bytes.size(); At += 4)
      Data.KnownWords[Address + At] =
          Operand::immediate(read32le(Bytes.data() + At));
  }

  StringRef nameOf(const ElfFile::Elf_Sym &Symbol) const {
    return Data.Sections.lookup(".strtab")
        .substr(Symbol.st_name)
        .split('\0')
        .first;
  }

  Error readAddressBank() {
    std::string Bank = Data.Sections.lookup(".nv.constant4").str();
    if (const auto *Header = HeaderNamed.lookup(".rel.nv.constant4"))
      if (Error Failed = relocate(File.rels(*Header), Bank))
        return Failed;
    if (const auto *Header = HeaderNamed.lookup(".rela.nv.constant4"))
      if (Error Failed = relocate(File.relas(*Header), Bank))
        return Failed;
    addFixedBank(AddressBank, ".nv.constant4", std::move(Bank));
    return Error::success();
  }

  template <typename Relocation>
  Error relocate(Expected<ArrayRef<Relocation>> Relocations,
                 std::string &Bank) {
    constexpr uint32_t WholeAddress = 2, WholeGenericAddress = 4;
    if (!Relocations)
      return Relocations.takeError();
    for (const Relocation &Each : *Relocations) {
      const uint32_t Symbol = Each.getSymbol(/*isMips64EL=*/false),
                     Kind = Each.getType(/*isMips64EL=*/false);
      if (Symbol >= Symbols.size() || Each.r_offset > Bank.size() ||
          Bank.size() - Each.r_offset < 8 ||
          (Kind != WholeAddress && Kind != WholeGenericAddress))
        return failure("the cubin has a relocation that is not understood");
      char *Place = &Bank[Each.r_offset];
      uint64_t Addend = support::endian::read64le(Place);
      if constexpr (Relocation::HasAddend)
        Addend = Each.r_addend;
      support::endian::write64le(
          Place, addressOfVariable(nameOf(Symbols[Symbol])) + Addend);
    }
    return Error::success();
  }

  void addFixedBank(Bank Number, const std::string &Symbol, std::string Bytes) {
    if (Bytes.empty() || Bytes.size() > BankBytes)
      return;
    setWords(Number * BankBytes, Bytes);
    Data.Aliases.push_back(
        {.Constant = {Number * BankBytes, Lo_32(Bytes.size())},
         .Generic = addressOfVariable(Symbol)});
    Into.Variables.push_back(
        {.Symbol = Symbol, .Bytes = Bytes.size(), .Initial = std::move(Bytes)});
  }

  const ElfFile &File;
  Program &Into;
  CubinData Data;
  std::vector<StringRef> SectionNames;
  StringMap<const ElfFile::Elf_Shdr *> HeaderNamed;
  ElfFile::Elf_Sym_Range Symbols;
  uint32_t EndOfConstants = BankCount * BankBytes;
};

Expected<CubinData> CubinData::read(StringRef Cubin, StringRef Kernel,
                                    Program &Into) {
  auto File = ElfFile::create(Cubin);
  if (!File)
    return File.takeError();
  return CubinReader(*File, Into).read(Kernel);
}

Operand CubinData::knownWord(uint32_t Address) const {
  const auto Found = KnownWords.find(Address);
  return Found == KnownWords.end() ? Operand() : Found->second;
}

std::optional<uint64_t> CubinData::genericAddress(uint32_t Address,
                                                  uint32_t Bytes) const {
  for (const auto &[Constant, Generic] : Aliases)
    if (const uint32_t Offset = Address - Constant.Begin;
        Offset < Constant.Bytes && Bytes <= Constant.Bytes - Offset)
      return Generic + Offset;
  return std::nullopt;
}

std::optional<uint32_t> CubinData::offsetOf(StringRef Symbol) const {
  const auto Found = Offsets.find(Symbol);
  return Found == Offsets.end() ? std::nullopt : std::optional(Found->second);
}

std::optional<uint32_t> CubinData::encodedImmediate(StringRef Function,
                                                    unsigned Offset) const {
  const StringRef Bytes =
      Sections.lookup(".text." + Function.str()).substr(Offset).substr(4);
  return Bytes.size() < 4 ? std::nullopt
                          : std::optional(read32le(Bytes.data()));
}

} // namespace regtrim::emu::sass
