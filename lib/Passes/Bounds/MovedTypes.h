// A cap may write a policy's type out at its launch. This tells whether that
// text names the same type there.
#pragma once

#include "Policies.h"

namespace regtrim {

/// Whether the names in \p Text, which \p Home spells, find the same
/// declarations at \p Launch.
bool readsTheSameAt(const PolicyCall &Launch, llvm::StringRef Text,
                    const clang::Decl &Home, const UnitText &Unit);

} // namespace regtrim
