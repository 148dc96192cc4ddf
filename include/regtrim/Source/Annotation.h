// The register cap of a kernel, as the user or regtrim wrote it.
#pragma once

#include "regtrim/Core/Legality.h"
#include "regtrim/Source/UnitText.h"
#include "clang/AST/Decl.h"

namespace regtrim {

/// A __launch_bounds__ or a __maxnreg__, or neither.
struct Cap {
  enum class Kind : char { None, LaunchBounds, MaxNReg } Is = Kind::None;
  std::vector<std::string> Arguments = {};
  /// A macro of the user's that passes the arguments on, or empty.
  std::string Macro = {};
  /// The call of any other macro that gives it, or empty.
  std::string MacroCall = {};

  std::string text() const;
  bool asksTheSame(const Cap &Other) const {
    return Is == Other.Is && Arguments == Other.Arguments;
  }
};

/// What a kernel is annotated with in each build.
struct Annotation {
  /// Text that holds the annotation, or an empty span where one can go.
  struct Place {
    const UnitText::File *File = nullptr;
    Span Where;
    /// What a new annotation needs on either side.
    std::string Before = {}, After = {};
    /// If the text is one call, where each argument is written. That may be in
    /// the definition of a macro that serves nothing else.
    std::vector<Span> Arguments = {};
    /// Where the lines of a CapGuard for it can go.
    unsigned GuardAt = 0;
  };
  /// Each declaration that carries the annotation has one.
  std::vector<Place> Places;

  /// The caps behind guards. The first whose condition holds applies.
  struct Branch {
    std::string Condition;
    Cap Chosen;
  };
  std::vector<Branch> Tuned;
  /// What the text says in the other builds.
  Cap Original;
  /// What holds where the text says nothing: the cap of a specialisation's
  /// template, or one that cannot be edited. A later one of its kind overrides
  /// it.
  Cap Inherited;

  /// Preprocessor conditions that hold in this build. Without them the kernel
  /// may have another annotation, which a new one must not override.
  std::vector<std::string> Conditions;
  /// An #if, a macro or another declaration may choose the annotation.
  bool MayDiffer = false;
  /// An #if already keeps the text for one architecture.
  bool IsForOneArchitecture = false;
  Legality Editable = legal();

  /// What the builds have that none of Tuned is for.
  const Cap &untuned() const {
    return Original.Is == Cap::Kind::None ? Inherited : Original;
  }
  bool hasMaxNReg() const; ///< In any of the branches.
};

/// Which files an annotation may be edited in.
struct AnnotationFiles {
  const std::set<std::string> &ReadOnly;
  /// Those whose macros may have uses that this unit does not show.
  const std::set<std::string> &Headers;
};

/// \p Kernel is a definition. Its body need not be one that can be edited.
Annotation readAnnotation(const clang::FunctionDecl &Kernel,
                          const UnitText &Unit, AnnotationFiles Files);

/// A macro that \p File calls for the two arguments of __launch_bounds__, and
/// that \p Kernel can call too; or empty.
std::string boundsMacroOf(const UnitText::File &File,
                          const clang::FunctionDecl &Kernel,
                          const UnitText &Unit);

} // namespace regtrim
