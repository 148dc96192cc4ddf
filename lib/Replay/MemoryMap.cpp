// Divides recorded memory into typed regions, and describes their differences.
#include "regtrim/Replay/MemoryMap.h"

#include "regtrim/MachineCode/Symbol.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {
namespace {

struct PointerTarget {
  std::string Name;
  ElementType Type = ElementType::Unknown;
};

/// Follows pointers from the kernel's roots through the recorded memory.
struct PointerWalker {
  ArrayRef<DeviceBuffer> Buffers;
  function_ref<uint64_t(uint64_t)> ReadWord;
  std::map<uint64_t, PointerTarget> Targets;

  /// The end of the buffer that holds \p Address, or 0.
  uint64_t endOfBuffer(uint64_t Address) const {
    const auto *After = partition_point(Buffers, [&](const DeviceBuffer &Each) {
      return Each.Address <= Address;
    });
    const uint64_t End =
        After == Buffers.begin() ? 0 : After[-1].Address + After[-1].Bytes;
    return Address < End ? End : 0;
  }

  void follow(uint64_t Address, const std::string &Name,
              const ValueLayout &Layout) {
    const uint64_t End = endOfBuffer(Address);
    if (!End)
      return;
    const ElementType Type = Address % sizeOf(Layout.Element)
                                 ? ElementType::Unknown
                                 : Layout.Element;
    if (const auto [Known, IsNew] = Targets.insert({Address, {Name, Type}});
        !IsNew) {
      if (Known->second.Type != Type)
        Known->second.Type = ElementType::Unknown;
      return;
    }
    constexpr uint64_t MostElements = 256;
    const uint64_t Count =
        Layout.Pointers.empty() ? 0 : (End - Address) / Layout.Size;
    for (uint64_t Index = 0; Index < std::min(Count, MostElements); ++Index)
      for (const ValueLayout::Pointer &Each : Layout.Pointers)
        if (const uint64_t At = Address + (Index * Layout.Size) + Each.Offset;
            At % sizeof At == 0)
          follow(ReadWord(At),
                 Count == 1
                     ? Name + Each.Path
                     : formatv("{0}[{1}]{2}", Name, Index, Each.Path).str(),
                 Each.Target);
  }
};

} // namespace

MemoryMap::MemoryMap(const Capture &Launch, const KernelRoots &Roots,
                     function_ref<uint64_t(uint64_t)> ReadWord) {
  PointerWalker Walker = {Launch.Buffers, ReadWord, {}};
  for (const DeviceBuffer &Each : Launch.Buffers)
    if (const auto Known = Roots.Variables.find(stableName(Each.Variable));
        Known != Roots.Variables.end())
      Walker.follow(Each.Address, Known->first, Known->second);
  for (const auto &[Parameter, Value] : zip(Roots.Parameters, Launch.Arguments))
    for (const ValueLayout::Pointer &Each : Parameter.second.Pointers)
      if (Parameter.second.Size == Value.size())
        Walker.follow(support::endian::read64le(&Value[Each.Offset]),
                      Parameter.first + Each.Path, Each.Target);

  uint64_t Done = 0;
  auto Add = [&](uint64_t End, const PointerTarget &Owner) {
    // A ragged end is compared as bytes.
    const uint64_t Size = sizeOf(Owner.Type);
    const uint64_t Whole = Done % Size ? Done : End / Size * Size;
    for (const Region &Part :
         {Region{Done, Whole, Owner.Type}, Region{Whole, End}})
      if (Part.Begin < Part.End) {
        Regions.push_back(Part);
        Names.push_back(Owner.Name);
      }
    Done = End;
  };
  for (const DeviceBuffer &Each : Launch.Buffers) {
    const uint64_t End = Each.Address + Each.Bytes;
    Done = std::max(Done, Each.Address);
    if (Done >= End)
      continue;
    auto Next = Walker.Targets.lower_bound(Done);
    const auto Last = Walker.Targets.lower_bound(End);
    if (Next == Last)
      Add(End, {Each.Variable.empty()
                    ? formatv("the buffer at {0:x}", Each.Address).str()
                    : stableName(Each.Variable)});
    // The first pointer's region reaches back to the start, where ghost cells
    // lie.
    while (Next != Last) {
      const PointerTarget &Owner = Next->second;
      Add(++Next == Last ? End : Next->first, Owner);
    }
  }
}

BufferDifference MemoryMap::describe(const RegionDifference &Found) const {
  constexpr const char *TypeNames[] = {"byte",  "half",   "bfloat16",
                                       "float", "double", "int8",
                                       "int16", "int32",  "int64"};
  const ElementType Type =
      Found.Region < 0 ? ElementType::Unknown : Regions[Found.Region].Type;
  BufferDifference Described = {
      Found.Region < 0 ? "memory outside every buffer" : Names[Found.Region],
      TypeNames[static_cast<int>(Type)], Found.Tally.Differing};
  if (isFloating(Type)) {
    Described.LargestAbsolute = Found.Tally.LargestAbsolute;
    Described.LargestRelative = Found.Tally.LargestRelative;
  }
  return Described;
}

OutputCheck MemoryMap::classify(ArrayRef<RegionDifference> Found,
                                const std::set<int> &Unstable) const {
  using enum OutputCheck::Kind;
  if (Found.empty())
    return {};
  auto Badness = [&](const RegionDifference &Each) {
    const auto Kind = !Each.Tally.BeyondTolerance      ? WithinTolerance
                      : Unstable.contains(Each.Region) ? Undecided
                                                       : Differs;
    return std::pair(Kind, describe(Each).LargestRelative.value_or(INFINITY));
  };
  const RegionDifference Worst = std::ranges::max(Found, {}, Badness);
  const OutputCheck::Kind Kind = Badness(Worst).first;
  return {Kind,
          Kind == Undecided ? "the original differs from itself there too" : "",
          describe(Worst)};
}

} // namespace regtrim
