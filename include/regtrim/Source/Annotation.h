// The register cap of a kernel, as the user or regtrim wrote it.
#pragma once

#include "regtrim/Source/FunctionText.h"

namespace regtrim {

/// Ends the name of the macro that holds an annotation which needs a guard.
constexpr llvm::StringLiteral BoundsMacroSuffix = "_BOUNDS";
/// Start the comments on that macro and on the spilling pragma.
constexpr llvm::StringLiteral BoundsComment = "// Register cap for ";
constexpr llvm::StringLiteral SpillingComment = "// Spill to shared memory";

/// A __launch_bounds__ or a __maxnreg__, or neither.
struct Cap {
  enum class Kind : char { None, LaunchBounds, MaxNReg } Is = Kind::None;
  std::vector<std::string> Arguments;

  std::string text() const;
  bool operator==(const Cap &) const = default;
};

/// What a kernel is annotated with in each build.
struct Annotation {
  /// The annotation or the macro for it; else empty, where one can go.
  Span Where;
  /// Where a macro can go that some builds leave empty. Ahead of `__global__`,
  /// those builds would not see it as a part of the kernel.
  unsigned BeforeName = 0;
  /// What the builds have that none of Tuned is for.
  Cap Original;

  struct Branch {
    std::string Condition; ///< As its #if spells it.
    Cap Chosen;
  };
  /// The lines that define the macro, if regtrim wrote them, and their
  /// branches.
  std::optional<Span> Definition;
  std::vector<Branch> Tuned;

  /// A spilling pragma that regtrim wrote.
  struct Pragma {
    std::string Condition;
    Span Lines;
  };
  std::vector<Pragma> Spilling;

  Legality Editable = legal();

  bool hasMaxNReg() const; ///< In any build.
};

Annotation readAnnotation(const clang::FunctionDecl &Kernel,
                          const FunctionText &Text);

/// The lines of \p Code, with the \p Comment before it and a blank line after
/// it; absent if there is no such comment.
std::optional<Span> linesWithComment(const SourceText &Source,
                                     llvm::StringRef Comment, Span Code);

} // namespace regtrim
