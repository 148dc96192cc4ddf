// pin: writes a sum so that nvcc must fuse it as it did before a patch.
//
//   a * b + c * d    ->    __fma_rn(c, d, a * b)
//                    or    __dadd_rn(a * b, c * d)
//
// Legal because nvcc was free to compute either, and because the terms have no
// side effect. A product in a variable is multiplied again at its sum, from
// factors that still have their values.
#include "Products.h"
#include "Sums.h"
#include "regtrim/Passes/Pin.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr llvm::StringLiteral PinComment =
    "// Some sums spell out the rounding that nvcc gave them before this";
constexpr llvm::StringLiteral PinCommentEnd =
    " function\n// was tuned. Plain operators would only change last bits.\n";

/// The name of \p Type, if it is a typedef or a template's parameter.
StringRef aliasOf(QualType Type) {
  const clang::Type *Written = Type.IgnoreParens().getTypePtr();
  if (const auto *Alias = dyn_cast<TypedefType>(Written))
    return Alias->getQualifier() ? "" : Alias->getDecl()->getName();
  const auto *Parameter = dyn_cast<SubstTemplateTypeParmType>(Written);
  return Parameter ? Parameter->getReplacedParameter()->getName() : "";
}

/// An argument of a call that stands for a sum.
struct Argument {
  const Expr *Value = nullptr;
  bool IsNegated = false;
  std::string Name = {}; ///< Of a new variable that has the value, if any.
};

/// How to write the operations of one sum.
struct Arithmetic {
  bool IsFloat = false;
  /// Empty if every build computes in this type. Otherwise only overloaded
  /// functions serve, and all their arguments must have the type of this name.
  StringRef Alias;

  std::string typeName() const {
    return !Alias.empty() ? Alias.str() : IsFloat ? "float" : "double";
  }
  std::string fused() const {
    return !Alias.empty() ? "fma" : IsFloat ? "__fmaf_rn" : "__fma_rn";
  }
  std::string rounded(StringRef Operation) const {
    return ((IsFloat ? "__f" : "__d") + Operation + "_rn").str();
  }
};

class Pinner {
public:
  explicit Pinner(PassContext &Ctx)
      : Ctx(Ctx), Function(Ctx.Function), Types(Function), Edits(Function),
        Nested(Function.source()) {}

  void run() {
    const std::vector<Sum> Sums = sumsOf(Ctx);
    size_t Count = 0;
    for (const Sum &Each : Sums)
      if (const auto Wanted = Ctx.Target.Pins.find(Each.Label);
          Wanted != Ctx.Target.Pins.end())
        Count += pin(Each, Wanted->second);
    if (!Count)
      return;
    if (!Function.Text.bodyHolds(PinComment))
      Edits.insertAtTop((PinComment + PinCommentEnd).str());
    for (const HeldProduct &Each : make_second_range(Held))
      removeIfUnread(Each);
    for (const HeldProduct &Each : make_second_range(Held))
      keepFactors(Each);
    Nested.applyTo(Edits);
    Ctx.propose("all", counted(Count, "sum") + " fused as in the original",
                Edits);
  }

private:
  /// A product in a variable, which some sums multiply again.
  struct HeldProduct {
    Product Of; ///< As the last of them finds it.
    Arithmetic In;
    /// Of the variables that keep its factors; empty where none is needed.
    std::array<std::string, 2> Names = {};
    size_t Readers = 0;
  };

  Span spanOf(const Expr &Node) const {
    return Function.Text.coverOf(Node.getSourceRange());
  }

  /// Absent if no one text computes \p Parts in the type of \p Of in all
  /// builds.
  std::optional<Arithmetic> arithmeticOf(const Sum &Of,
                                         ArrayRef<const Expr *> Parts) const {
    if (holdsIntegerPower(*Of.Node) || any_of(Parts, [](const Expr *Each) {
          return holdsIntegerPower(*Each);
        }))
      return std::nullopt;
    if (all_of(Parts, [&](const Expr *Each) { return Types.holdIn(*Each); }))
      return Arithmetic{.IsFloat = Of.isFloat()};
    const StringRef Alias = aliasOf(Of.Type);
    const UnitText &Unit = Function.Text.unit();
    if (Alias.empty() || !Function.Text.mentions(Alias) ||
        any_of(
            HalfTypes,
            [&](StringRef Name) { return Unit.occursInInactiveCode(Name); }) ||
        !all_of(Parts, [&](const Expr *Each) {
          const QualType Type = Each->IgnoreImpCasts()->getType();
          return (Type->isIntegerType() || aliasOf(Type) == Alias) &&
                 !Function.Text.usesVaryingMacro(spanOf(*Each));
        }))
      return std::nullopt;
    return Arithmetic{.Alias = Alias};
  }

  /// Without the parentheses that an argument does not need.
  const Expr &unwrapped(const Expr &Node) const {
    const auto *Paren = dyn_cast<ParenExpr>(Node.IgnoreImpCasts());
    const auto *Inner =
        Paren ? dyn_cast<BinaryOperator>(Paren->getSubExpr()) : nullptr;
    return Inner && !Inner->isCommaOp() && !Replaced.contains(Paren) &&
                   Paren->getLParen().isFileID() &&
                   Function.Text.exactSpanOf(Inner->getSourceRange())
               ? *Inner
               : Node;
  }

  /// Whether a minus before the text of \p Node negates its whole value.
  static bool takesSign(const Expr &Node) {
    const auto *Binary = dyn_cast<BinaryOperator>(Node.IgnoreImpCasts());
    return Binary ? Binary->isMultiplicativeOp() && takesSign(*Binary->getLHS())
                  : Node.IgnoreImpCasts()->getType()->isRealFloatingType() &&
                        !isa<UnaryOperator>(Node.IgnoreImpCasts());
  }

  std::string write(const Argument &One, const Arithmetic &In) const {
    const StringRef Sign = One.IsNegated ? "-" : "";
    if (!One.Name.empty())
      return (Sign + One.Name).str();
    std::string Bare = Nested.quote(spanOf(unwrapped(*One.Value)));
    // An integer has no negative zero, and picks no overload.
    if (!One.Value->IgnoreImpCasts()->getType()->isRealFloatingType() &&
        (One.IsNegated || !In.Alias.empty()))
      return formatv("{0}{1}({2})", Sign, In.typeName(), Bare);
    if (!One.IsNegated)
      return Bare;
    return takesSign(*One.Value) ? "-" + Nested.quote(spanOf(*One.Value))
                                 : "-(" + Bare + ")";
  }

  /// A comma, with the line break that stood between \p Of's operands.
  std::string commaFor(const BinaryOperator &Of) const {
    const Span Gap = {spanOf(*Of.getLHS()).End, spanOf(*Of.getRHS()).Begin};
    const SourceText &Source = Function.source();
    return Source.text(Gap).contains('\n')
               ? (",\n" + Source.indentAt(Gap.End)).str()
               : ", ";
  }

  /// A call takes the place of the parentheses around the sum too.
  void replace(Sum Old, std::function<std::string()> Write) {
    const auto *Paren =
        dyn_cast_or_null<ParenExpr>(Function.Parents.getParent(Old.Node));
    const auto Whole = Paren
                           ? Function.Text.exactSpanOf(Paren->getSourceRange())
                           : std::nullopt;
    const SourceText &Source = Function.source();
    if (Whole && !Old.Node->isCompoundAssignmentOp() &&
        !Source.hasComment(*Whole) &&
        !Source.tokenBefore(Whole->Begin).isWord()) {
      static_cast<Span &>(Old) = *Whole;
      Replaced.insert(Paren);
    }
    Nested.replaceValue(Old, std::move(Write));
  }

  void writeUnfused(const Sum &Old, const Arithmetic &In) {
    replace(Old, [this, &Old, In] {
      const std::string Left = write({Old.Node->getLHS()}, In);
      const std::string Comma = commaFor(*Old.Node);
      if (In.Alias.empty())
        return In.rounded(Old.subtracts() ? "sub" : "add") + "(" + Left +
               Comma + write({Old.Node->getRHS()}, In) + ")";
      // No overloaded function only adds.
      return "fma(" + Left + ", " + In.typeName() + "(1)" + Comma +
             write({Old.Node->getRHS(), Old.subtracts()}, In) + ")";
    });
  }

  void hold(const Product &Of, const Arithmetic &In) {
    HeldProduct &Known =
        Held.try_emplace(Of.Begin, HeldProduct{Of, In}).first->second;
    ++Known.Readers;
    Known.Of = Of;
    for (const auto [Factor, Name] : zip(Of.factors(), Known.Names))
      if (Name.empty() && !isReadableAtTerm(*Factor, Of, Function))
        Name = Edits.freshName(Of.Holder->name().rtrim('_') + "_factor");
  }

  void writeFused(const Sum &Old, const Product &Of, const Argument &Addend,
                  const Arithmetic &In) {
    if (Of.Holder)
      hold(Of, In);
    replace(Old, [this, &Old, Of, Addend, In] {
      std::array<Argument, 2> Factors;
      for (const auto [Number, Each] : enumerate(Of.factors()))
        Factors[Number] = {.Value = Each,
                           .Name = Of.Holder ? Held.at(Of.Begin).Names[Number]
                                             : ""};
      Factors[!takesSign(*Factors[0].Value) && takesSign(*Factors[1].Value)]
          .IsNegated = Of.IsNegated;
      return In.fused() + "(" + write(Factors[0], In) +
             (Of.Holder ? ", " : commaFor(*Of.Node)) + write(Factors[1], In) +
             commaFor(*Old.Node) + write(Addend, In) + ")";
    });
  }

  /// With \p Rounded out of the way, nvcc can only fuse the other term.
  bool keepRounded(const Sum &Old, const Expr &Rounded) {
    const auto Of = productIn(Rounded, *Old.Node, Old.Type, Function);
    const auto In =
        Of && !Of->Holder ? arithmeticOf(Old, Of->factors()) : std::nullopt;
    if (!In || !In->Alias.empty())
      return false;
    Nested.replace(*Of, [this, Of, In] {
      return In->rounded("mul") + "(" + write({Of->Node->getLHS()}, *In) +
             commaFor(*Of->Node) + write({Of->Node->getRHS()}, *In) + ")";
    });
    return true;
  }

  bool pin(const Sum &Old, FusedTerm Wanted) {
    const Expr &Left = *Old.Node->getLHS(), &Right = *Old.Node->getRHS();
    if (Wanted == FusedTerm::Varies || Function.source().hasComment(Old))
      return false;
    if (Wanted == FusedTerm::Neither) {
      const auto In = arithmeticOf(Old, {&Left, &Right});
      if (In)
        writeUnfused(Old, *In);
      return In.has_value();
    }
    const bool IsLeft = Wanted == FusedTerm::Left;
    const Argument Addend = {IsLeft ? &Right : &Left,
                             IsLeft && Old.subtracts()};
    auto Of = productIn(IsLeft ? Left : Right, *Old.Node, Old.Type, Function);
    const auto In = Of ? arithmeticOf(Old, {&Left, &Right, Of->Node->getLHS(),
                                            Of->Node->getRHS()})
                       : std::nullopt;
    if (!In || Function.source().hasComment(*Of))
      return keepRounded(Old, *Addend.Value);
    Of->IsNegated ^= !IsLeft && Old.subtracts();
    writeFused(Old, *Of, Addend, *In);
    return true;
  }

  /// A compiler warns of a variable that is set and never read.
  void removeIfUnread(const HeldProduct &Each) {
    const Product &Of = Each.Of;
    const Local &Holder = *Of.Holder;
    const bool IsAssigned = !Of.Definition->contains(Holder.Offset);
    const Expr *First = Holder.Decl->getInit();
    const bool IsUnused =
        Holder.Uses.size() == Each.Readers + IsAssigned &&
        (!IsAssigned || !First || First->isEvaluatable(Function.Context));
    const size_t Reads =
        count_if(Holder.usesIn(Of.Between),
                 [](const Use &One) { return One.How != Access::Write; });
    if (!IsUnused && !(IsAssigned && Of.IsOverwritten && Reads == Each.Readers))
      return;
    Nested.leaveOut(*Of.Definition);
    if (IsUnused)
      Edits.redeclare(Holder, {});
    if (IsAssigned)
      Edits.remove(*Of.Definition);
  }

  /// Sets the variables that carry a product's factors to its sums.
  void keepFactors(const HeldProduct &Each) {
    const Product &Of = Each.Of;
    const bool IsEnclosed = Of.Enclosure != Of.Definition;
    const std::string Type = Each.In.typeName();
    SmallVector<std::string> Declarators;
    for (const auto [Factor, Name] : zip(Of.factors(), Each.Names)) {
      if (Name.empty())
        continue;
      Declarators.push_back(Name + " = 0");
      Edits.insertBefore(*Of.Definition,
                         formatv("{0}{1} = {2};",
                                 IsEnclosed ? "" : "const " + Type + " ", Name,
                                 Nested.quote(spanOf(unwrapped(*Factor))))
                             .str());
    }
    if (Declarators.empty())
      return;
    Nested.replace(Of, [this, &Each] {
      auto Factor = [&](size_t Number) {
        return Each.Names[Number].empty()
                   ? Nested.quote(spanOf(*Each.Of.factors()[Number]))
                   : Each.Names[Number];
      };
      return Factor(0) + " * " + Factor(1);
    });
    if (IsEnclosed)
      Edits.insertBefore(*Of.Enclosure,
                         Type + " " + join(Declarators, ", ") + ";");
  }

  PassContext &Ctx;
  const FunctionView &Function;
  const FixedTypes Types;
  EditBuilder Edits;
  NestedEdits Nested;
  DenseSet<const ParenExpr *> Replaced;
  std::map<unsigned, HeldProduct> Held; ///< By the offset of the product.
};

} // namespace

constexpr Pass PinSums = {.Run = [](PassContext &Ctx) { Pinner(Ctx).run(); },
                          .Name = "pin"};

} // namespace regtrim
