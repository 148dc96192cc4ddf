// Polynomials, and how they are written as code.
#include "regtrim/Analysis/Polynomial.h"

#include <gtest/gtest.h>

namespace regtrim {
namespace {

enum : unsigned { I, J, K, Nx, Ny };

Symbol symbol(unsigned Number) {
  constexpr const char *Names[] = {"i", "j", "k", "nx", "ny"};
  return {Names[Number]};
}

TEST(Polynomial, TermsCancel) {
  const auto Product = multiply({{{I}, 1}, {{}, 1}}, {{{I}, 1}, {{}, -1}});
  EXPECT_EQ(Product, (Polynomial{{{I, I}, 1}, {{}, -1}}));
}

TEST(Polynomial, RefusesACoefficientThatAnIntCannotHold) {
  EXPECT_FALSE(multiply({{{I}, 1 << 20}}, {{{J}, 1 << 20}}));
}

TEST(Polynomial, NoOperationIsLeftInTheNarrowType) {
  const Polynomial Index = {
      {{I}, 1}, {{J, Nx}, 1}, {{K, Nx, Ny}, 1}, {{Nx}, -1}};
  const Arithmetic Wide = {"long long", "LL"};
  EXPECT_EQ(printNested(Index, Wide, symbol),
            "i + nx * (j + 1LL * k * ny - 1)");
  EXPECT_EQ(printFlat({{{I}, 1}, {{J}, 1}}, Wide, symbol), "1LL * i + j");
  EXPECT_EQ(printFlat({{{I}, -2}, {{}, -3}}, Wide, symbol),
            "0LL - (2LL * i + 3)");
}

} // namespace
} // namespace regtrim
