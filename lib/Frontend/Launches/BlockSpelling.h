// Puts the size of a block in words that the kernel's own text can use.
#pragma once

#include "HostConstants.h"
#include "regtrim/Frontend/Launches.h"
#include "clang/AST/ExprCXX.h"

namespace regtrim {

/// The threads of \p Block, which is a known size, for the __launch_bounds__ of
/// the kernel that \p Callee names: a number, unless a macro or a constant
/// gives the size. Absent if the kernel cannot name that. \p LaunchLoc is where
/// the configuration of the launch ends.
std::optional<std::string> spellBlock(const HostConstants::Shape &Block,
                                      const clang::DeclRefExpr &Callee,
                                      clang::SourceLocation LaunchLoc,
                                      HostConstants &Constants,
                                      const ParsedUnit &Parsed);

} // namespace regtrim
