// Translates a listing one instruction at a time, and joins up the branches.
#include "Translator.h"

#include "regtrim/Equivalence/Translate.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim::emu {
namespace sass {

CodeLayout::CodeLayout(const SassListing &Listing) : Listing(Listing) {
  bool InGroups = false;
  for (const SassInstruction &Each : Listing.Code) {
    InGroups = Each.Opcode == "WARPSYNC" ||
               (InGroups && Each.Label.empty() && Each.Opcode != "BSYNC");
    IsInGroups.push_back(InGroups);
    if (Addresses.empty() || Each.Offset <= Lo_32(Addresses.back()))
      Sections.push_back(Listing.Functions[Each.Function].Symbol);
    Addresses.push_back(Make_64(Sections.size() - 1, Each.Offset));
  }
}

std::optional<uint64_t> CodeLayout::addressOf(StringRef Label) const {
  const auto Found = Listing.Labels.find(Label);
  if (Found == Listing.Labels.end() || Found->second >= Addresses.size())
    return std::nullopt;
  return Addresses[Found->second];
}

static Handler findHandler(StringRef Opcode) {
  for (const auto Family : {integerHandler, bitsHandler, comparisonHandler,
                            floatHandler, conversionHandler, memoryHandler,
                            textureHandler, controlHandler, warpHandler})
    if (const Handler Found = Family(Opcode))
      return Found;
  return nullptr;
}

static std::vector<Instruction> translateOne(Translator T) {
  StringRef Opcode = T.Source.Opcode;
  Handler Translate = findHandler(Opcode);
  // The uniform datapath has the same instructions, with a U in front.
  if (!Translate && Opcode.consume_front("U"))
    Translate = findHandler(Opcode);
  if (Translate)
    Translate(T);
  else
    T.refuse();
  return T.finish();
}

/// The kernel's section, and then those of all that it calls. Only relocatable
/// code has functions in sections of their own.
static std::string sectionsOf(StringRef Kernel, StringRef Listing) {
  StringMap<StringRef> Sections;
  for (const StringRef Each : split(Listing, "\t.section\t.text.")) {
    Sections.try_emplace(Each.split(',').first, Each);
    // A link numbers the copies of a function and of its section apart.
    if (const StringRef Head = Each.split(",@function").first;
        Head.size() < Each.size())
      Sections[Head.substr(Head.find_last_of(" \t") + 1)] = Each;
  }
  std::string Joined;
  SetVector<StringRef> Reached;
  Reached.insert(Kernel);
  for (size_t Number = 0; Number < Reached.size(); ++Number) {
    const StringRef Section = Sections.lookup(Reached[Number]);
    Joined += Section;
    for (const StringRef Call : drop_begin(split(Section, "CALL.ABS.NOINC `(")))
      Reached.insert(Call.split(')').first);
  }
  return Joined;
}

static uint32_t countRegisters(ArrayRef<Instruction> Code) {
  uint64_t Count = FirstFreeRegister;
  for (const Instruction &Each : Code)
    for (const Operand Used :
         {Each.Result, Each.Guard, Each.Args[0], Each.Args[1], Each.Args[2]})
      if (Used.isRegister())
        Count = std::max(Count, Used.Value + (Used.IsWide ? 2 : 1));
  return Count;
}

} // namespace sass

Expected<Program> translateSass(StringRef Listing, StringRef Cubin,
                                StringRef Kernel, const Program &Ptx,
                                UserFileOf UserFile) {
  auto Parsed = parseSass(sass::sectionsOf(Kernel, Listing), UserFile);
  if (!Parsed)
    return Parsed.takeError();
  if (Parsed->Code.empty() || Parsed->Functions.front().Symbol != Kernel)
    return failure("the listing does not have the kernel");
  Program Made{.Parameters = Ptx.Parameters, .Variables = Ptx.Variables};
  auto Data = sass::CubinData::read(Cubin, Kernel, Made);
  if (!Data)
    return Data.takeError();

  const sass::CodeLayout Layout(*Parsed);
  std::vector<uint32_t> Starts;
  for (const auto [Index, Source] : enumerate(Parsed->Code)) {
    Starts.push_back(Made.Code.size());
    if (!Source.Label.empty() || (Index && Parsed->Code[Index - 1].isCall()))
      Made.JumpTargets[Layout.Addresses[Index]] = Starts.back();
    for (Instruction &Each : sass::translateOne({Layout, *Data, Index})) {
      Each.Origin = Index;
      Made.Code.push_back(Each);
    }
    Made.Origins.push_back({.Text = Source.Text,
                            .Where = Source.Where,
                            .PtxLine = Source.PtxLine});
  }
  for (Instruction &Each : Made.Code)
    if (Each.Does == Op::Branch)
      Each.Target = Starts[Each.Target];
  // No thread may run off the end.
  Made.Code.push_back(
      {.Does = Op::NotModelled, .Origin = Lo_32(Made.Origins.size() - 1)});
  Made.Registers = sass::countRegisters(Made.Code);
  return Made;
}

} // namespace regtrim::emu
