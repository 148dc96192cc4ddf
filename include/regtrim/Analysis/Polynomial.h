// Polynomials with integer coefficients, and how to write them as code.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace regtrim {

/// A product of unknowns, by number and in order. Empty is the number one.
using Monomial = llvm::SmallVector<unsigned, 4>;

/// A polynomial with integer coefficients, none of them zero.
using Polynomial = std::map<Monomial, int64_t>;

/// Adds \p Factor times \p Addend to \p Sum.
void addTo(Polynomial &Sum, const Polynomial &Addend, int64_t Factor = 1);

/// Absent if a coefficient leaves 31 bits, or the result is no index's size.
std::optional<Polynomial> multiply(const Polynomial &Left,
                                   const Polynomial &Right);

/// An integer type in which regrouped indices cannot misbehave.
struct Arithmetic {
  std::string Type;   ///< unsigned
  std::string Suffix; ///< u
  bool operator==(const Arithmetic &) const = default;
};

/// An unknown as code, and whether it already has the type to compute in.
struct Symbol {
  std::string Text;
  bool HasType = false;
};

using SymbolTable = llvm::function_ref<Symbol(unsigned)>;

/// \p Value as a sum of products, every operation being one of \p In.
std::string printFlat(const Polynomial &Value, const Arithmetic &In,
                      SymbolTable Symbols);

/// The same, with common factors taken out.
std::string printNested(const Polynomial &Value, const Arithmetic &In,
                        SymbolTable Symbols);

} // namespace regtrim
