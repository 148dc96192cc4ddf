// A cap may write a policy's type out at its launch. This tells whether that
// text names the same type there, in every build and instantiation.
#pragma once

#include "Policies.h"

namespace regtrim {

/// Whether the names in \p Text, which \p Home spells, find the same
/// declarations at \p Launch.
bool readsTheSameAt(const PolicyCall &Launch, llvm::StringRef Text,
                    const clang::Decl &Home, const UnitText &Unit);

/// Whether \p Named, after \p Qualifier, always leads from \p Use to this very
/// declaration, or else to one that an #if puts in its place.
bool isAlwaysFound(const clang::NamedDecl &Named,
                   clang::NestedNameSpecifier Qualifier,
                   clang::SourceLocation Use, const PolicyCall &Launch,
                   const UnitText &Unit);

/// Whether \p Member always leads to the same field.
bool isAlwaysFound(const clang::MemberExpr &Member, const PolicyCall &Launch,
                   const UnitText &Unit);

/// Whether \p Object is always of the same class, or class template.
bool isOfOneClass(const clang::Expr &Object, const PolicyCall &Launch,
                  const UnitText &Unit);

} // namespace regtrim
