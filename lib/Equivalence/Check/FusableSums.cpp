// Follows products to the sums that read them, and looks up what ptxas made of
// each:
//
//   mul.f32 %f3, %f1, %f2;   nothing
//   mul.f32 %f6, %f4, %f5;   FMUL
//   sub.f32 %f7, %f3, %f6;   FFMA, which must then have taken in the first
#include "FusableSums.h"

#include "../Run/Fusion.h"
#include "../Run/Input.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace regtrim::emu {
namespace {

/// Fusing `x + x` would save nothing, since it needs the rounded product too.
bool isFusableSum(const Instruction &Step) {
  const auto &[A, B, Unused] = Step.Args;
  return Step.Does == Op::Add &&
         !(A.isRegister() && B.isRegister() && A.Value == B.Value);
}

/// One instruction can multiply two floats and a power of two from 1/8 to 8.
bool isFusableScaling(const Instruction &Step) {
  return Step.Does == Op::Multiply && Step.Of == Type::F32 &&
         any_of(ArrayRef(Step.Args).take_front(2), [](const Operand &Each) {
           return !Each.isRegister() &&
                  is_contained({0.125F, 0.25F, 0.5F, 2.0F, 4.0F, 8.0F},
                               std::abs(bit_cast<float>(Lo_32(Each.Value))));
         });
}

bool isFusableProduct(const Instruction &Step) {
  return Step.Does == Op::Multiply && Step.MayFuse && !Step.HasExactProduct &&
         none_of(Step.Args, [&](const Operand &Each) {
           return !Each.isRegister() && isOneOrTwo(Each.Value, Step.Of);
         });
}

bool copiesArgument(const Instruction &Step) {
  // The last two take packed halves apart and put them together.
  return is_contained(
             {Op::Move, Op::Pack, Op::Select, Op::ShiftRight, Op::Permute},
             Step.Does) ||
         (Step.Does == Op::Convert && Step.Of == Step.From);
}

/// The multiplies whose results each register may hold.
class Products {
public:
  using Set = std::set<uint32_t>;

  explicit Products(const Program &Ptx) : ByRegister(Ptx.Registers) {
    for (bool Grows = true; std::exchange(Grows, false);)
      for (const auto [At, Step] : enumerate(Ptx.Code)) {
        if (!Step.Result.isRegister())
          continue;
        Set &Held = ByRegister[Step.Result.Value];
        if (isFusableProduct(Step))
          Grows |= Held.insert(At).second;
        else if (copiesArgument(Step))
          for (const Operand &Each : Step.Args)
            Grows |= set_union(Held, in(Each));
      }
  }

  const Set &in(const Operand &Value) const {
    return Value.isRegister() ? ByRegister[Value.Value] : None;
  }

  bool mayBeFusedInto(const Instruction &Step) const {
    return (isFusableSum(Step) || isFusableScaling(Step)) && Step.MayFuse &&
           any_of(Step.Args,
                  [&](const Operand &Each) { return !in(Each).empty(); });
  }

private:
  std::vector<Set> ByRegister;
  const Set None;
};

/// Such as `FFMA.FTZ`: the float adds and multiplies that an instruction of the
/// PTX has become. ptxas may have made several copies of it.
using Forms = std::set<StringRef>;

/// By the instruction of the PTX.
std::vector<Forms> formsIn(const Program &Sass, const Program &Ptx) {
  std::map<unsigned, Forms> ByLine;
  for (const Instruction &Step : Sass.Code)
    if (const Origin &From = Sass.Origins[Step.Origin];
        From.PtxLine && Step.Of >= Type::F32 &&
        is_contained({Op::Add, Op::Multiply, Op::MultiplyAdd}, Step.Does))
      ByLine[From.PtxLine].insert(From.withoutGuard().split(' ').first);
  // Inline assembly can have several instructions on a line. Each then counts
  // as having more than one form, which settles nothing.
  std::map<unsigned, std::set<StringRef>> Texts;
  for (const Origin &Each : Ptx.Origins)
    Texts[Each.PtxLine].insert(Each.Text);
  std::vector<Forms> Found;
  for (const Instruction &Step : Ptx.Code) {
    const unsigned Line = Ptx.Origins[Step.Origin].PtxLine;
    Found.push_back(Texts[Line].size() == 1 ? ByLine[Line]
                                            : Forms{"one", "of several"});
  }
  return Found;
}

class FormComparison {
public:
  FormComparison(const TranslatedBuild &Before, const TranslatedBuild &After)
      : Ptx(Before.Ptx), Made(formsIn(*Before.Sass, Before.Ptx)),
        MadeAfter(formsIn(*After.Sass, After.Ptx)), Writes(countWrites(Ptx)),
        Reads(Ptx.Registers) {
    for (const Instruction &Step : Ptx.Code)
      for (const Operand &Each : Step.Args)
        if (Each.isRegister())
          ++Reads[Each.Value];
  }

  bool isFusedAlike(uint32_t At) const {
    const Instruction &Step = Ptx.Code[At];
    const auto &[Left, Right, Unused] = Step.Args;
    if (!Held.mayBeFusedInto(Step) || Made[At].empty() || !hasOneForm(At) ||
        !all_of(concat<const uint32_t>(Held.in(Left), Held.in(Right)),
                [&](uint32_t Each) { return hasOneForm(Each); }))
      return false;
    if (!Made[At].begin()->contains("FMA") || Held.in(Left).empty() ||
        Held.in(Right).empty())
      return true;
    return (isGone(Left) && isKeptForOneUse(Right)) ||
           (isGone(Right) && isKeptForOneUse(Left));
  }

private:
  bool hasOneForm(uint32_t At) const {
    return Made[At] == MadeAfter[At] && Made[At].size() <= 1;
  }
  bool isGone(const Operand &Term) const {
    return all_of(Held.in(Term),
                  [&](uint32_t Each) { return Made[Each].empty(); });
  }
  /// Had the sum taken it in, the multiply would be gone.
  bool isKeptForOneUse(const Operand &Term) const {
    const uint32_t Product = *Held.in(Term).begin();
    return Ptx.Code[Product].Result.Value == Term.Value &&
           Writes[Term.Value] == 1 && Reads[Term.Value] == 1 &&
           !Made[Product].empty();
  }

  const Program &Ptx;
  const Products Held{Ptx};
  const std::vector<Forms> Made, MadeAfter;
  const std::vector<unsigned> Writes;
  std::vector<unsigned> Reads;
};

} // namespace

BitVector findFusable(const Program &Ptx) {
  const Products Held(Ptx);
  BitVector Fusable(Ptx.Code.size());
  for (const auto [At, Step] : enumerate(Ptx.Code))
    Fusable[At] = Held.mayBeFusedInto(Step);
  return Fusable;
}

BitVector findFusedAlike(const TranslatedBuild &Before,
                         const TranslatedBuild &After) {
  assert(Before.Ptx.Code.size() == After.Ptx.Code.size() && "equal PTX");
  BitVector Alike(Before.Ptx.Code.size());
  if (!Before.Sass || !After.Sass)
    return Alike;
  const FormComparison Both(Before, After);
  for (const uint32_t At : seq(Alike.size()))
    Alike[At] = Both.isFusedAlike(At);
  return Alike;
}

} // namespace regtrim::emu
