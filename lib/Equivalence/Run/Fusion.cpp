// Records how sums were fused, and makes one run follow another's record.
#include "Fusion.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

bool isFiniteAndNotZero(uint64_t Magnitude, Type Of) {
  return Magnitude && Magnitude < infinityOf(Of);
}

/// Compilers write such a product as a copy or as an add.
bool isOneOrTwo(uint64_t Magnitude, Type Of) {
  const uint64_t Two = signBit(Of) / 2;
  return Magnitude == Two || Magnitude == Two - (1ULL << fractionBits(Of));
}

} // namespace

const FusionLog::Way *FusionLog::WarpLog::otherWay(uint64_t Sum, const Way &Own,
                                                   const WarpLog &Other) const {
  const Way *Found = nullptr;
  for (uint32_t Number = Other.LatestWay.lookup(Sum); Number;
       Number = Other.Ways[Number - 1].Next) {
    const Way &Each = Other.Ways[Number - 1];
    if (Each.Factors == Own.Factors)
      return nullptr;
    // Unrelated sums can have equal terms. In one sum, the product that only
    // one side fused is among those that the other side rounded.
    if ((!Each.Product || Products.contains(Each.Product)) &&
        (!Own.Product || Other.Products.contains(Own.Product)))
      Found = &Each;
  }
  return Found;
}

void FusionLog::observe(const Instruction &Step, uint32_t At, uint32_t Thread,
                        std::array<uint64_t, 3> Args, const FusionLog *Guide,
                        uint64_t &Result) {
  if (Step.Round != Rounding::Nearest)
    return;
  WarpLog &Log = Warps[Thread / WarpLanes];
  auto &[Ways, LatestWay, Products] = Log;
  ++Entries;
  const Type Of = Step.Of;
  const uint64_t Scope = Thread * 16ULL + static_cast<uint64_t>(Of);
  auto Size = [&](uint64_t Bits) { return magnitudeOf(Bits, Of); };
  Way Own = {.At = At};
  if (Step.Does != Op::Add && !isOneOrTwo(Size(Args[0]), Of) &&
      !isOneOrTwo(Size(Args[1]), Of)) {
    Own.Factors = {std::min(Size(Args[0]), Size(Args[1])),
                   std::max(Size(Args[0]), Size(Args[1]))};
    Own.Product = mix(mix(Scope, Own.Factors[0]), Own.Factors[1]) | 1;
  }
  if (Step.Does == Op::Multiply) {
    Products.insert(Own.Product);
    return;
  }

  uint64_t First = Args[0], Second = Args[1];
  if (Step.Does == Op::MultiplyAdd) {
    First = evaluateFloat({.Does = Op::Multiply,
                           .Of = Of,
                           .FlushesSubnormals = Step.FlushesSubnormals},
                          Args[0], Args[1], 0);
    Second = Args[2];
  }
  if (!isFiniteAndNotZero(Size(First), Of) ||
      !isFiniteAndNotZero(Size(Second), Of))
    return;
  Own.ProductIsLarger = Size(First) >= Size(Second);
  if (!Own.ProductIsLarger)
    std::swap(First, Second);
  const uint64_t Sum = mix(mix(Scope, Size(First)),
                           Size(Second) | ((First ^ Second) & signBit(Of)));

  uint32_t &Latest = LatestWay[Sum];
  uint32_t Same = Own.Next = Latest;
  while (Same && Ways[Same - 1].Factors != Own.Factors)
    Same = Ways[Same - 1].Next;
  if (!Same) {
    Ways.push_back(Own);
    Latest = Ways.size();
  }

  const Way *Wanted =
      Guide ? Log.otherWay(Sum, Own, Guide->Warps[Thread / WarpLanes])
            : nullptr;
  if (!Wanted)
    return;
  Instruction Redone = Step;
  Redone.Does = Wanted->Product ? Op::MultiplyAdd : Op::Add;
  if (!Wanted->ProductIsLarger)
    std::swap(First, Second);
  Result =
      Wanted->Product
          ? evaluateFloat(Redone, Wanted->Factors[0] | (First & signBit(Of)),
                          Wanted->Factors[1], Second)
          : evaluateFloat(Redone, First, Second, 0);
}

std::set<uint32_t> FusionLog::fusedOtherwiseIn(const FusionLog &Other) const {
  std::set<uint32_t> Found;
  for (const auto [Own, Theirs] : zip(Warps, Other.Warps))
    for (const auto [Sum, Latest] : Own.LatestWay)
      for (uint32_t Number = Latest; Number; Number = Own.Ways[Number - 1].Next)
        if (Own.otherWay(Sum, Own.Ways[Number - 1], Theirs))
          Found.insert(Own.Ways[Number - 1].At);
  return Found;
}

} // namespace regtrim::emu
