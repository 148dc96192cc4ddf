#pragma once

#include "regtrim/Analysis/FunctionText.h"

namespace regtrim {

/// Ends the name of the macro that holds an annotation which needs a guard.
constexpr llvm::StringLiteral BoundsMacroSuffix = "_BOUNDS";
/// Start the comments on that macro and on the spilling pragma.
constexpr llvm::StringLiteral BoundsComment = "// Register cap for ";
constexpr llvm::StringLiteral SpillingComment = "// Spill to shared memory";

/// A kernel's __launch_bounds__ or __maxnreg__, as text.
struct Annotation {
  enum class Kind : char { None, LaunchBounds, MaxNReg } Is = Kind::None;
  /// The annotation or the macro for it; else empty, where one can go.
  Span Where;
  std::vector<std::string> Arguments;

  /// The lines that define the macro, if regtrim wrote them.
  std::optional<Span> Definition;
  /// What they ask for, by the value of __CUDA_ARCH__.
  std::map<int, std::string> MinBlocks;
  /// The lines of a spilling pragma that regtrim wrote.
  std::optional<Span> Spilling;

  /// Why it cannot be changed, or empty.
  std::string Obstacle;
};

Annotation readAnnotation(const clang::FunctionDecl &Kernel,
                          const FunctionText &Text);

/// The lines of \p Code, with the \p Comment before it and a blank line after
/// it; absent if there is no such comment.
std::optional<Span> linesWithComment(const SourceText &Source,
                                     llvm::StringRef Comment, Span Code);

} // namespace regtrim
