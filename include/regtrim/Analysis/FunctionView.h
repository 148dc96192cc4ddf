// All that the analyses know about one function, in one place.
#pragma once

#include "regtrim/Analysis/CallGraph.h"
#include "regtrim/Analysis/Locals.h"

namespace regtrim {

/// One instantiation of a function on one architecture, analysed.
struct FunctionView {
  /// \p Function must pass FunctionText::checkEditable.
  FunctionView(const clang::FunctionDecl &Function, const UnitText &Unit,
               CallGraph &Calls, const NameSet &Excluded)
      : Decl(Function), Context(Function.getASTContext()), Calls(Calls),
        Parents(Function.getBody()), Text(Function, Unit),
        Blocks(Function, Text),
        Variables(Function, Text, Blocks, Parents, Excluded) {}

  const clang::FunctionDecl &Decl;
  clang::ASTContext &Context;
  CallGraph &Calls;
  const clang::ParentMap Parents;
  const FunctionText Text;
  const BlockTree Blocks;
  const Locals Variables;

  const SourceText &source() const { return Text.source(); }
  Effects effectsOf(const Item &Statement) const;
  /// Whether a thread that starts \p Statement may fail to reach the next.
  bool mayLeave(const Item &Statement) const;
  /// Whether \p Code means at \p From what it means at \p To, further down.
  bool readsTheSame(llvm::StringRef Code, unsigned From, unsigned To) const;
  /// The first use that would notice `const` or `volatile` on the variable.
  const Use *firstQualifierSensitiveUse(const Local &Variable) const;
  /// Refuses a change of its qualifiers, at that use.
  Legality checkQualifiers(const Local &Variable) const;
};

} // namespace regtrim
