// The caps of lambdas and function objects, which go in the policies that
// Kokkos and RAJA launch them with.
#pragma once

#include "CapEdits.h"
#include "regtrim/Source/AstQueries.h"
#include "clang/AST/TypeLoc.h"

namespace regtrim {

/// A call of the user's that hands the kernel to a framework.
struct PolicyCall {
  const clang::CallExpr &Call;
  const clang::FunctionDecl &Around;
  llvm::StringRef Framework, Callee; ///< `Kokkos` and `parallel_for`.
  unsigned Position = 0;             ///< Of the kernel among the arguments.
};

/// A cap in a policy.
struct PolicyCap {
  int Threads = 0, MinBlocks = 0;
  std::string Summary = {};
  std::vector<Edit> Edits = {};
  /// Why it may add up a reduction in another order, or empty.
  llvm::StringRef Reorders = {};
};

/// By the number of registers.
using PolicyCaps = std::map<int, PolicyCap>;

/// Each fills in \p Into for those of \p Limits that the policy can enforce.
Legality findKokkosCaps(const KernelToCap &Kernel, const PolicyCall &Launch,
                        llvm::ArrayRef<int> Limits, PolicyCaps &Into);
Legality findRajaCaps(const KernelToCap &Kernel, const PolicyCall &Launch,
                      llvm::ArrayRef<int> Limits, PolicyCaps &Into);

/// What `bounds` offers for a kernel that goes by the function it launches.
PassResult proposePolicyCaps(const KernelToCap &Kernel);

/// The most blocks, up to those that enforce \p Limit, for which each measured
/// architecture has room. It is 0 if those are too few.
int minimumFor(int Limit, int Threads, const TargetFacts &Target);

/// Some of the user's text.
struct Excerpt {
  const UnitText::File *File = nullptr; ///< Null if a macro gives a part of it.
  Span Where;

  Excerpt() = default;
  Excerpt(clang::SourceRange Range, const KernelToCap &Kernel);
  llvm::StringRef text() const { return File->Source.text(Where); }
  /// Nothing, if \p New is the text already.
  std::vector<Edit> replaceWith(llvm::StringRef New) const;
};

/// A type as it is written, or as the aliases that it goes through write it.
struct SpelledType {
  std::string Text;
  /// The alias whose own text that is, if only one was followed.
  const clang::TypedefNameDecl *Alias = nullptr;
  /// Under which the aliases are what they are in this build.
  std::vector<std::string> Conditions = {};
  /// Under those, Text names the same type at the launch.
  bool MayMove = true;
};

/// Follows \p Type, which is written as \p Text, until its text \p IsWanted.
std::optional<SpelledType>
spellOut(clang::TypeLoc Type, llvm::StringRef Text, const PolicyCall &Launch,
         const KernelToCap &Kernel,
         llvm::function_ref<bool(llvm::StringRef)> IsWanted);

/// Whether \p Named, an alias or a variable, has just one use, and no other
/// file can give it another.
bool isUsedOnce(const clang::NamedDecl &Named, const PolicyCall &Launch,
                const KernelToCap &Kernel);

/// The text of the alias that \p Type came from, if nothing but \p Launch would
/// see an edit to it.
std::optional<Excerpt> textOfOwnAlias(const SpelledType &Type,
                                      const PolicyCall &Launch,
                                      const KernelToCap &Kernel);

} // namespace regtrim
