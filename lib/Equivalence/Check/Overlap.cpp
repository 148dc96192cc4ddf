// Finds accesses that changed places, and moves one pointer to make them meet.
#include "Overlap.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

constexpr size_t MostInputs = 12, MostAddresses = 2000;

/// When an address was first and last loaded, or stored to.
struct Span {
  size_t First = 0, Last = 0;
  Type Of = Type::U32;
};
using Spans = MapVector<std::pair<uint64_t, unsigned>, Span>;

Spans spansOf(const Trace &Traced) {
  Spans Found;
  for (const auto [Time, Each] : enumerate(Traced.Accesses))
    if (Found.size() < MostAddresses ||
        Found.contains({Each.Address, Each.IsStore}))
      Found.try_emplace({Each.Address, Each.IsStore}, Span{Time, Time, Each.Of})
          .first->second.Last = Time;
  return Found;
}

std::pair<bool, bool> orderOf(Span Store, Span Other) {
  return {Other.First<Store.Last, Other.Last> Store.First};
}

} // namespace

std::vector<Input> overlappingInputs(const Trace &Original, const Trace &Edited,
                                     const InputMemory &Given,
                                     ArrayRef<Variable> Variables) {
  Spans Was = spansOf(Original);
  const Spans Is = spansOf(Edited);
  // No kernel can store to a texture or a constant, so a compiler may load one
  // at any time.
  Was.remove_if([](const auto &Accessed) {
    return inWindow(Accessed.first.first, TextureWindow);
  });
  for (const Variable &Each : Variables)
    if (Each.IsConstant)
      Was.remove_if(
          [Start = addressOfVariable(Each.Symbol)](const auto &Accessed) {
            return inWindow(Accessed.first.first, Start);
          });
  std::vector<Input> Made;
  std::set<std::pair<uint64_t, uint64_t>> RegionsTried;
  for (const auto &[Store, Stored] : Was) {
    if (!Store.second || !Is.contains(Store))
      continue;
    for (const auto &[Other, Accessed] : Was) {
      if (inWindow(Other.first, Store.first) ||
          bitsOf(Accessed.Of) != bitsOf(Stored.Of) || !Is.contains(Other) ||
          orderOf(Stored, Accessed) ==
              orderOf(Is.lookup(Store), Is.lookup(Other)))
        continue;
      // One of the two may be a variable, which cannot move.
      const auto [Moved, Met] = Given.pointerTo(Store.first)
                                    ? std::pair(Store.first, Other.first)
                                    : std::pair(Other.first, Store.first);
      const auto Pointer = Given.pointerTo(Moved);
      if (!Pointer ||
          !RegionsTried.emplace(Moved >> RegionBits, Met >> RegionBits).second)
        continue;
      Made.push_back(Given.Given);
      Made.back().Chosen[*Pointer] = {
          Given.cells().lookup(*Pointer).Bits + Met - Moved, 8};
      if (Made.size() == MostInputs)
        return Made;
    }
  }
  return Made;
}

} // namespace regtrim::emu
