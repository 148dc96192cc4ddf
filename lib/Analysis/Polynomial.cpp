// Adds, multiplies and prints polynomials.
#include "regtrim/Analysis/Polynomial.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <vector>

using namespace llvm;

namespace regtrim {

void addTo(Polynomial &Sum, const Polynomial &Addend, int64_t Factor) {
  for (const auto &[Term, Coefficient] : Addend) {
    Sum[Term] += Factor * Coefficient;
    if (Sum[Term] == 0)
      Sum.erase(Term);
  }
}

std::optional<Polynomial> multiply(const Polynomial &Left,
                                   const Polynomial &Right) {
  constexpr size_t MostTerms = 256;
  if (Left.size() * Right.size() > MostTerms)
    return std::nullopt;
  Polynomial Product;
  for (const auto &[LeftTerm, LeftFactor] : Left)
    for (const auto &[RightTerm, RightFactor] : Right) {
      int64_t Coefficient = 0;
      if (MulOverflow(LeftFactor, RightFactor, Coefficient) ||
          !isInt<31>(Coefficient))
        return std::nullopt;
      Monomial Term = LeftTerm;
      Term.append(RightTerm);
      sort(Term);
      addTo(Product, {{Term, Coefficient}});
    }
  return Product;
}

namespace {

struct Code {
  std::string Text;
  bool HasType = false;
  bool IsLiteral = false;
  bool IsSum = false;
  bool Negative = false; ///< Text is the magnitude.
};

struct Writer {
  const Arithmetic &In;
  SymbolTable Symbols;

  /// One operand of the right type is enough to convert the other.
  void giveType(Code &Left, Code &Right) const {
    if (Left.HasType || Right.HasType)
      return;
    if (Left.IsLiteral || Right.IsLiteral)
      (Left.IsLiteral ? Left : Right).Text += In.Suffix;
    else
      Left.Text = "1" + In.Suffix + " * " + Left.Text;
  }

  Code times(Code Left, Code Right) const {
    for (Code *Side : {&Left, &Right})
      if (Side->IsSum)
        Side->Text = "(" + Side->Text + ")";
    giveType(Left, Right);
    return {.Text = Left.Text + " * " + Right.Text,
            .HasType = true,
            .Negative = Left.Negative != Right.Negative};
  }

  Code product(const Monomial &Term, int64_t Coefficient) const {
    std::vector<Code> Factors;
    if (std::abs(Coefficient) != 1 || Term.empty())
      Factors.push_back(
          {.Text = utostr(std::abs(Coefficient)), .IsLiteral = true});
    const auto Literals = static_cast<long>(Factors.size());
    for (const unsigned Unknown : Term) {
      auto [Text, HasType] = Symbols(Unknown);
      Factors.insert(HasType ? Factors.begin() + Literals : Factors.end(),
                     {std::move(Text), HasType});
    }
    Code Result = Factors.front();
    for (const Code &Factor : drop_begin(Factors))
      Result = times(Result, Factor);
    Result.Negative = Coefficient < 0;
    return Result;
  }

  Code sum(std::vector<Code> Terms) const {
    if (Terms.size() == 1)
      return Terms.front();
    const auto Positive =
        find_if(Terms, [](const Code &Term) { return !Term.Negative; });
    const bool AllNegative = Positive == Terms.end();
    if (!AllNegative)
      std::rotate(Terms.begin(), Positive, Positive + 1);
    Code Result = Terms.front();
    for (Code &Term : drop_begin(Terms)) {
      giveType(Result, Term);
      Result.Text += (Term.Negative != AllNegative ? " - " : " + ") + Term.Text;
      Result.HasType = Result.IsSum = true;
      Result.IsLiteral = false;
      Result.Negative = AllNegative;
    }
    return Result;
  }

  /// Terms with a factor of the right type first, the constant last.
  std::vector<Code> terms(const Polynomial &Value) const {
    std::vector<Code> Typed, Others;
    for (const auto &[Term, Coefficient] : Value)
      if (!Term.empty())
        (any_of(Term, [&](unsigned Each) { return Symbols(Each).HasType; })
             ? Typed
             : Others)
            .push_back(product(Term, Coefficient));
    append_range(Typed, Others);
    if (const auto Constant = Value.find({}); Constant != Value.end())
      Typed.push_back(product({}, Constant->second));
    return Typed;
  }

  Code nested(const Polynomial &Value) const {
    std::map<unsigned, unsigned> Counts;
    for (const auto &[Term, Coefficient] : Value)
      for (const auto [Index, Unknown] : enumerate(Term))
        Counts[Unknown] += !Index || Term[Index - 1] != Unknown;
    const auto Commonest = max_element(Counts, less_second());
    if (Commonest == Counts.end() || Commonest->second < 2)
      return sum(terms(Value));

    Polynomial Quotient, Rest;
    for (const auto &[Term, Coefficient] : Value) {
      Monomial Reduced = Term;
      auto *Factor = find(Reduced, Commonest->first);
      const bool Divides = Factor != Reduced.end();
      if (Divides)
        Reduced.erase(Factor);
      (Divides ? Quotient : Rest)[Reduced] = Coefficient;
    }
    Code Factored = times(product({Commonest->first}, 1), nested(Quotient));
    if (Rest.empty())
      return Factored;
    Code Others = nested(Rest);
    if (Others.IsSum && Others.Negative)
      Others.Text = "(" + Others.Text + ")";
    return sum({Others, Factored});
  }
};

std::string withSign(const Code &Value, const Arithmetic &In) {
  if (!Value.Negative)
    return Value.Text;
  if (Value.IsLiteral)
    return "-" + Value.Text;
  return "0" + In.Suffix + " - " +
         (Value.IsSum ? "(" + Value.Text + ")" : Value.Text);
}

} // namespace

std::string printFlat(const Polynomial &Value, const Arithmetic &In,
                      SymbolTable Symbols) {
  const Writer Out = {In, Symbols};
  return Value.empty() ? "0" : withSign(Out.sum(Out.terms(Value)), In);
}

std::string printNested(const Polynomial &Value, const Arithmetic &In,
                        SymbolTable Symbols) {
  const Writer Out = {In, Symbols};
  return Value.empty() ? "0" : withSign(Out.nested(Value), In);
}

} // namespace regtrim
