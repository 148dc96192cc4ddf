// Reads block shapes and fixed arguments from the launches, and promises from
// the text. The launch model is the one that the passes rely on too.
#include "LaunchFacts.h"

#include "regtrim/MachineCode/Symbol.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace regtrim {
namespace {

using Shapes = std::set<std::array<uint32_t, 3>>;

const LaunchModel &launchesOf(const KernelBuild &Build) {
  return Build.Files.Instances[Build.Number].Launch;
}

/// Those that are constants. \p AreAll is cleared if some launch has another.
Shapes shapesOf(const LaunchModel &Launch, Extents LaunchRequest::*Which,
                bool &AreAll) {
  Shapes Found;
  AreAll &= !Launch.Requests.empty();
  for (const LaunchRequest &Each : Launch.Requests) {
    const Extents &Shape =
        Which == &LaunchRequest::Block && Launch.Declared.Block
            ? *Launch.Declared.Block
            : Each.*Which;
    if (Shape.volume() > 0 && Shape.volume() <= INT32_MAX)
      Found.insert({Lo_32(*Shape.X), Lo_32(*Shape.Y), Lo_32(*Shape.Z)});
    else
      AreAll = false;
  }
  return Found;
}

/// A pointer need not point into its buffer, but it is near.
bool looksLikePointer(uint64_t Bits, const Capture &Launch) {
  return any_of(Launch.Buffers, [&](const DeviceBuffer &Each) {
    return AbsoluteDifference(Bits, Each.Address) < Each.Bytes + (1ULL << 32);
  });
}

emu::ExampleLaunch exampleOf(const Capture &Launch) {
  emu::ExampleLaunch Made = {.Grid = Launch.Shape.Grid,
                             .Block = Launch.Shape.Block};
  for (const auto [Number, Argument] : enumerate(Launch.Arguments))
    for (uint32_t Offset = 0; Offset < Argument.size(); Offset += 8) {
      uint64_t Bits = 0;
      std::memcpy(&Bits, &Argument[Offset],
                  std::min<size_t>(8, Argument.size() - Offset));
      if (!looksLikePointer(Bits, Launch))
        append_values(
            Made.Arguments,
            emu::ExampleLaunch::Word{Lo_32(Number), Offset, Lo_32(Bits)},
            emu::ExampleLaunch::Word{Lo_32(Number), Offset + 4, Hi_32(Bits)});
    }
  return Made;
}

std::string bareNameOf(StringRef Symbol) {
  std::string Name = stableName(Symbol);
  if (Name.ends_with('>'))
    Name.resize(Name.find('<'));
  return Name.substr(Name.rfind(':') + 1);
}

struct Promises {
  bool HasRestrict = false, HasLineNumbers = false;
  size_t Assumptions = 0;
  StringSet<> ZeroArrays;
};

Expected<Promises> promisesOf(const KernelBuild &Build) {
  const Unit &Source = Build.Files.unitOf(Build.Number);
  Promises Found;
  for (const std::string &File : Source.UserFiles) {
    auto Read =
        Build.Edited.contains(File) ? Build.Edited.at(File) : Source.read(File);
    if (!Read)
      return Read.takeError();
    const StringRef Text = *Read;
    Found.HasRestrict |= Text.contains_insensitive("restrict");
    Found.HasLineNumbers |= Text.contains("__LINE__");
    Found.Assumptions += Text.count("__builtin_assume(");
    for (const StringRef Rest : drop_begin(split(Text, ZeroComment))) {
      const StringRef Declaration =
          Rest.split(';').first.split("__constant__").second;
      Found.ZeroArrays.insert(
          getToken(Declaration.split("int").second, " \t\r\n[").first);
    }
  }
  return Found;
}

} // namespace

Expected<emu::LaunchFacts> launchFactsOf(const KernelPair &Pair) {
  const LaunchModel &Was = launchesOf(Pair.Before),
                    &Is = launchesOf(Pair.After);
  for (const auto Which : {&LaunchRequest::Block, &LaunchRequest::Grid})
    if (bool AreAll = true;
        shapesOf(Was, Which, AreAll) != shapesOf(Is, Which, AreAll) && AreAll)
      return failure("the two versions launch it in different shapes");

  emu::LaunchFacts Known = {.BlocksAreAll =
                                Was.Block.From == BlockSize::Source::Launches ||
                                Was.Block.From == BlockSize::Source::Attribute};
  append_range(Known.Blocks,
               shapesOf(Was, &LaunchRequest::Block, Known.BlocksAreAll));
  for (const LaunchModel *Each : {&Was, &Is})
    if (Each->Block.known())
      Known.MostThreads = std::min<uint32_t>(Known.MostThreads.value_or(~0U),
                                             Each->Block.Threads);
  if (!Was.Block.known() && Was.Block.From != BlockSize::Source::Unknown &&
      Known.Blocks.empty())
    Known.LikelyThreads = Was.Block.Threads;

  auto Old = promisesOf(Pair.Before), New = promisesOf(Pair.After);
  if (Error Failed = joinErrors(Old.takeError(), New.takeError()))
    return Failed;
  // Fission states its assumption that they do not.
  Known.PointersMayOverlap = !Old->HasRestrict && !New->HasRestrict &&
                             Pair.After.Built.Used.LaterSymbols.empty();
  Known.MayPrintLineNumbers = Old->HasLineNumbers;
  Known.AddsDynamicShared =
      Is.DynamicShared + Pair.After.Built.Used.AddedDynamicShared >
      Was.DynamicShared + Pair.Before.Built.Used.AddedDynamicShared;
  New->ZeroArrays.insert_range(Old->ZeroArrays.keys());
  Known.StaysZero = [Names = std::move(New->ZeroArrays)](StringRef Symbol) {
    return Names.contains(bareNameOf(Symbol));
  };
  Known.MayBeSet =
      [&Names =
           Pair.Before.Files.Details[Pair.Before.Number].SettableVariables](
          StringRef Symbol) { return Names.contains(bareNameOf(Symbol)); };

  for (const Capture &Each : Pair.Recorded) {
    Known.Examples.push_back(exampleOf(Each));
    if (!Known.BlocksAreAll)
      Known.Blocks.insert(Known.Blocks.begin(), Each.Shape.Block);
  }
  const UnitSet &Files = Pair.Before.Files;
  const auto Kernel =
      Files.Index.Kernels.find(Files.Instances[Pair.Before.Number].Kernel);
  if (Kernel == Files.Index.Kernels.end())
    return Known;
  emu::ExampleLaunch Written;
  for (const auto [Number, Each] :
       enumerate(Kernel->second.Launches.Arguments)) {
    if (Each.IsVariable)
      continue;
    // Made-up arguments reach more code than the real ones, so they serve too,
    // unless the edit tells the compiler to rely on something.
    if (New->Assumptions > Old->Assumptions && Each.IsAlike)
      Known.Arguments[Number] = Each.Value;
    else
      append_values(
          Written.Arguments,
          emu::ExampleLaunch::Word{Lo_32(Number), 0, Lo_32(Each.Value)},
          emu::ExampleLaunch::Word{Lo_32(Number), 4, Hi_32(Each.Value)});
  }
  if (!Written.Arguments.empty())
    Known.Examples.push_back(std::move(Written));
  return Known;
}

} // namespace regtrim
