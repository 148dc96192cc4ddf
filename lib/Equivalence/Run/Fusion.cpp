// Records how sums were fused, and makes one run follow another's record.
#include "Fusion.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim::emu {

/// Sums of zeros can have any number of ways, and all give the same.
constexpr size_t MostWays = 16;

SmallVector<const FusionLog::Way *, 4>
FusionLog::WarpLog::waysIn(const WarpLog &Other, uint64_t Sum,
                           const Way &Own) const {
  SmallVector<const Way *, 4> Found;
  for (uint32_t Number = Other.LatestWay.lookup(Sum); Number;
       Number = Other.Ways[Number - 1].Earlier) {
    const Way &Each = Other.Ways[Number - 1];
    // Unrelated sums can have equal terms. In one sum, the product that only
    // one side fused is among those that the other side rounded.
    if (Each.Product == Own.Product ||
        ((!Each.Product || Products.contains(Each.Product)) &&
         (!Own.Product || Other.Products.contains(Own.Product))))
      Found.insert(Found.begin(), &Each);
  }
  return Found;
}

size_t FusionLog::WarpLog::add(uint64_t Sum, Way New) {
  uint32_t &Latest = LatestWay[Sum];
  size_t Others = 0;
  bool IsKnown = false;
  for (uint32_t Number = Latest; Number; Number = Ways[Number - 1].Earlier) {
    const Way &Each = Ways[Number - 1];
    const bool IsSame = Each.At == New.At && Each.Product == New.Product;
    IsKnown |= IsSame;
    Others = IsSame ? 0 : Others + 1;
  }
  if (!IsKnown && Others < MostWays) {
    New.Earlier = Latest;
    Ways.push_back(New);
    Latest = Ways.size();
  }
  return Others;
}

void FusionLog::observe(const Instruction &Step, Place By,
                        std::array<uint64_t, 3> Args, const FusionLog *Guide,
                        uint64_t &Result) {
  if (Step.Round != Rounding::Nearest)
    return;
  ++Entries;
  WarpLog &Log = Warps[By.Thread / WarpLanes];
  const Type Of = Step.Of;
  const uint64_t Scope = By.Thread * 16ULL + static_cast<uint64_t>(Of);
  auto Size = [&](uint64_t Bits) { return magnitudeOf(Bits, Of); };
  Way Own = {.At = By.At, .Line = By.Line};
  if (Step.Does != Op::Add && !isOneOrTwo(Args[0], Of) &&
      !isOneOrTwo(Args[1], Of)) {
    Own.Factors = {std::min(Size(Args[0]), Size(Args[1])),
                   std::max(Size(Args[0]), Size(Args[1]))};
    Own.Product = mix(mix(Scope, Own.Factors[0]), Own.Factors[1]) | 1;
  }
  if (Step.HasExactProduct)
    Log.ExactProducts.insert(Own.Product);
  if (Step.IsScaledAtOnce && Own.Factors[0])
    Log.ScaledProducts.try_emplace(Own.Product, By.At);
  if (Step.Does == Op::Multiply) {
    Log.Products.insert(Own.Product);
    return;
  }

  uint64_t First = Args[0], Second = Args[1];
  if (Step.Does == Op::MultiplyAdd) {
    First = roundedProduct(Step, Args[0], Args[1]);
    Second = Args[2];
  }
  if (std::max(Size(First), Size(Second)) >= infinityOf(Of))
    return;
  Own.ProductIsLarger = Size(First) >= Size(Second);
  Own.ProductIsNegative = First & signBit(Of);
  if (!Own.ProductIsLarger)
    std::swap(First, Second);
  Own.HasZeroTerm = !Size(Second);
  const uint64_t Signs = Size(Second) ? (First ^ Second) & signBit(Of) : 0;
  const uint64_t Sum = mix(mix(Scope, Size(First)), Size(Second) | Signs);
  const size_t Repeats = Log.add(Sum, Own);
  // ptxas may fuse an add, but it never takes a fused one apart.
  if (!Guide || !(Step.Does == Op::Add ? Step.MayFuse : Step.RoundsProduct))
    return;

  // It may have computed one sum twice, and differently. The line tells which
  // is meant, or else the order.
  auto Choices = Log.waysIn(Guide->Warps[By.Thread / WarpLanes], Sum, Own);
  auto IsElsewhere = [&](const Way *Each) { return Each->Line != By.Line; };
  if (!all_of(Choices, IsElsewhere))
    erase_if(Choices, IsElsewhere);
  WasGuideAmbiguous |=
      !all_equal(map_range(Choices, std::mem_fn(&Way::Product)));
  const Way *Wanted =
      Choices.empty() ? &Own : Choices[std::min(Repeats, Choices.size() - 1)];
  const bool TakesSmaller =
      Size(First) == Size(Second)
          ? Wanted->ProductIsNegative != static_cast<bool>(First & signBit(Of))
          : !Wanted->ProductIsLarger;
  if (Followed && !Choices.empty() && Size(Second) &&
      Size(First) != Size(Second))
    ++(*Followed)[By.At][!Wanted->Product                      ? 0
                         : TakesSmaller == Own.ProductIsLarger ? 2
                                                               : 1];
  if (!Wanted->Product)
    return;
  if (TakesSmaller)
    std::swap(First, Second);
  Instruction Fused = Step;
  Fused.Does = Op::MultiplyAdd;
  Fused.RoundsProduct = false;
  Result = evaluateFloat(Fused, Wanted->Factors[0] | (First & signBit(Of)),
                         Wanted->Factors[1], Second);
}

void FusionLog::learnExactProducts(const FusionLog &From) {
  for (const auto [Own, Theirs] : zip(Warps, From.Warps))
    Own.ExactProducts.insert_range(Theirs.ExactProducts);
}

void FusionLog::matchWith(const FusionLog &Other, Matches &Into) const {
  for (const auto [Own, Theirs] : zip(Warps, Other.Warps)) {
    auto RoundingOf = [&](const Way *Each) {
      return Own.ExactProducts.contains(Each->Product) ? 0 : Each->Product;
    };
    for (const auto [Sum, Latest] : Own.LatestWay)
      for (uint32_t Number = Latest; Number;
           Number = Own.Ways[Number - 1].Earlier) {
        const Way &Mine = Own.Ways[Number - 1];
        const auto Ways = Own.waysIn(Theirs, Sum, Mine);
        if (Ways.empty())
          continue;
        const bool IsAlike =
            is_contained(map_range(Ways, RoundingOf), RoundingOf(&Mine));
        // ptxas negates by adding to zero, so there the fused side has to tell.
        if (!Mine.HasZeroTerm)
          (IsAlike ? Into.FusedAlike : Into.FusedOtherwise).insert(Mine.At);
        else if (!IsAlike && RoundingOf(&Mine))
          Into.FusedOtherwiseOnZeros.insert(Mine.At);
      }
    for (const auto [Product, At] : Own.ScaledProducts)
      if (Theirs.Products.contains(Product) &&
          !Theirs.ScaledProducts.contains(Product))
        Into.FusedOtherwise.insert(At);
  }
}

} // namespace regtrim::emu
